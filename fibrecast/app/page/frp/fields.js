// The inputs that the FRP views share.

export const FIBRE_TYPE = {
  name: "fibre_type",
  options: [
    ["carbon", "Carbon"],
    ["hm-carbon", "High-modulus carbon"],
    ["glass", "Glass"],
    ["aramid", "Aramid"],
    ["basalt", "Basalt"],
  ],
};

export const SYSTEM = {
  name: "system",
  hint: "For fib",
  options: [
    ["wet-lay-up", "Wet lay-up"],
    ["controlled-wet-lay-up", "Wet lay-up, high control"],
    ["prefabricated", "Prefabricated"],
  ],
};

export const CODE_FACTORS = [
  "gamma_c",
  "alpha_cc",
  "aci_ce",
  "fib_gamma_f",
  "fib_strain_efficiency",
  "cnr_eta_a",
  "cnr_gamma_f",
  "cnr_confidence_factor",
];

/** Returns the name under which a field reaches the column view, where code inputs are flat. */
export const getSharedName = (name) =>
  name === "design.fck_mpa" ? name : name.replace(/^design\./, "");

export const COLUMN = {
  title: "Column",
  fields: [
    "diameter_mm",
    { alternatives: ["fco_mpa", "fck_mpa", "fc_cube_mpa"], label: "Concrete strength" },
  ],
};

export const SHEET = {
  title: "Sheet",
  fields: [
    FIBRE_TYPE,
    "frp_modulus_gpa",
    "ply_thickness_mm",
    {
      alternatives: ["coupon_strain", "frp_strength_mpa", "hoop_rupture_strain"],
      label: "The sheet's rupture",
    },
    "strain_efficiency",
  ],
};

export const DETAILS = {
  title: "More about the column",
  collapsed: true,
  fields: ["height_mm", "eco"],
};

export const CODES = {
  title: "For the design codes",
  description: "The exposure selects the factors from the codes' tables.",
  prefix: "design.",
  discardExample: true,
  isCodeInput: true,
  fields: [
    "fck_mpa",
    "guaranteed_rupture_strain",
    {
      name: "exposure",
      options: [
        ["", "Not given"],
        ["interior", "Interior"],
        ["exterior", "Exterior"],
        ["aggressive", "Aggressive"],
      ],
    },
    "aci_with_bending",
  ],
};

export const CODE_OVERRIDES = {
  title: "Override a factor",
  prefix: "design.",
  collapsed: true,
  isCodeInput: true,
  fields: [SYSTEM, ...CODE_FACTORS],
};

export const EXAMPLE_COLUMN = {
  diameter_mm: 400,
  fco_mpa: 30,
  fibre_type: "carbon",
  frp_modulus_gpa: 230,
  ply_thickness_mm: 0.167,
  coupon_strain: 0.015,
  strain_efficiency: 0.55,
  design: {
    fck_mpa: 22,
    guaranteed_rupture_strain: 0.013,
    exposure: "interior",
  },
};
