// The steel-fibre views, in tab order.

import dosage from "./dosage.js";
import mix from "./mix.js";
import plant from "./plant.js";
import { renderPlantBanner } from "./plant-store.js";
import series from "./series.js";
import trials from "./trial-results.js";

export default {
  id: "sfrc",
  label: "Steel fibre",
  views: [mix, dosage, trials, series, plant],
  renderBanner: renderPlantBanner,
};
