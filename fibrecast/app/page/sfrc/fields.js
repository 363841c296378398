// The inputs that the steel-fibre views share.

export const STRENGTH = {
  alternatives: ["fc_mpa", "fck_mpa", "fc_cube_mpa"],
  label: "Concrete strength",
};
export const DOSAGE = {
  alternatives: ["dosage_kg_m3", "volume_fraction_pct"],
  label: "Fibre content",
};
export const NAME = { name: "name", label: "Name" };
export const FIBRE = [
  "fibre_length_mm",
  { alternatives: ["aspect_ratio", "fibre_diameter_mm"], label: "Slenderness" },
  "hooks",
  "fibre_strength_mpa",
  "fibre_shape",
];
export const MIX = [STRENGTH, ...FIBRE, DOSAGE];

export const TARGET_CLASS = {
  name: "target_class",
  label: "Target class",
  hint: "Model Code 2010, such as 4c or 2.5b",
  normalise: (text) => text.toLowerCase().replace(",", ".").replace(/\s/g, ""),
};

export const TARGET_STRENGTHS = [
  { name: "target_fr1k_mpa", label: "Characteristic fR1k" },
  { name: "target_fr3k_mpa", label: "Characteristic fR3k" },
  { name: "target_fr1_mpa", label: "Mean fR1" },
  { name: "target_fr3_mpa", label: "Mean fR3" },
  { name: "target_fr4_mpa", label: "Mean fR4" },
];

export const VARIABILITY = {
  title: "Scatter and limit of proportionality",
  collapsed: true,
  fields: ["beam_cov", "flk_mpa"],
};

export const LAW_FACTORS = {
  title: "Factors for the tensile laws",
  collapsed: true,
  prefix: "law_factors.",
  fields: ["wu_mm", "gamma_f", "orientation_factor", "characteristic_length_mm", "fck_mpa"],
};

export const PLANT_TESTS = {
  title: "Tests from the same plant",
  description: "Mean results of related mixes refine the estimate. They are not kept.",
  collapsed: true,
  list: { name: "plant_tests", item: "Plant test" },
  fields: [
    ...MIX,
    { name: "fr1_mpa", label: "Mean fR1" },
    { name: "fr3_mpa", label: "Mean fR3" },
    "n_beams",
    "n_series",
    "beam_cov",
  ],
};

const buildHookedFibre = (fibre_length_mm, aspect_ratio, hooks, fibre_strength_mpa) => ({
  fibre_length_mm,
  aspect_ratio,
  hooks,
  fibre_strength_mpa,
  fibre_shape: "hooked-end",
});

export const EXAMPLE_MIX = { fc_mpa: 45, ...buildHookedFibre(60, 80, 1, 1225), dosage_kg_m3: 30 };

export const EXAMPLE_FIBRES = [
  { name: "3D 80/60", ...buildHookedFibre(60, 80, 1, 1225) },
  { name: "3D 65/35", ...buildHookedFibre(35, 65, 1, 1345) },
  { name: "4D 65/60", ...buildHookedFibre(60, 65, 1.5, 1600) },
];
