// The FRP views, in tab order.

import column from "./column.js";
import design from "./design.js";
import wrap from "./wrap.js";

export default { id: "frp", label: "FRP wrap", views: [column, wrap, design] };
