// The control charts of one mix in a plant's log.

import {
  COLOURS,
  createLineSeries,
  createPointSeries,
  DASHED,
  DOTTED,
  GREY,
} from "../results/charts.js";

export const SYMBOLS = { fr1_mpa: "fR1", fr3_mpa: "fR3" };
const ALARM_COLOUR = "#b42318";
const ALARM_STYLE = { pointStyle: "triangle", pointRadius: 8 };
const LIMIT_STYLE = { borderDash: [2, 3], borderWidth: 1 };
const MAX_MARKED_POINTS = 120;
const MAX_DATE_TICKS = 6;
const CUSUM_AXIS_MAX = 1.5;

/** Returns [series number, value] for each of `values` that is not null. */
const pairWithNumber = (values) =>
  values.flatMap((value, index) => (value === null ? [] : [[index + 1, value]]));

const buildDateAxis = (dates) => ({
  title: "Series, by date of test",
  min: 0,
  max: dates.length + 1,
  step: Math.ceil(dates.length / MAX_DATE_TICKS),
  format: (number) => dates[number - 1] ?? "",
});

const createLevelSeries = (label, dates, level, colour) =>
  createLineSeries(
    label,
    [0, dates.length + 1].map((number) => [number, level]),
    colour,
    DASHED,
  );

const createAlarmSeries = (indices, values) =>
  indices.length > 0 &&
  createPointSeries(
    "Alarm",
    indices.map((index) => [index + 1, values[index] ?? 0]),
    ALARM_COLOUR,
    { ...ALARM_STYLE, clip: false },
  );

function buildMeansPanel({ label, chart }, name) {
  const { dates, n_beams, alarm_indices } = chart;
  const values = chart.strengths[name];
  const columns = ["mean_mpa", "centre_mpa", "lower_limit_mpa", "upper_limit_mpa", "cusum"];
  const pointStyle = dates.length <= MAX_MARKED_POINTS ? DOTTED : { borderWidth: 1 };
  return {
    key: `control-${name}`,
    title: `Series means of ${SYMBOLS[name]}`,
    wide: true,
    chart: {
      description: `The series means of ${SYMBOLS[name]} of ${label}, with control limits.`,
      x: buildDateAxis(dates),
      y: { title: "Mean strength (MPa)" },
      series: [
        createAlarmSeries(alarm_indices, values.mean_mpa),
        createLineSeries("Series mean", pairWithNumber(values.mean_mpa), COLOURS[0], pointStyle),
        createLineSeries("Mean of the period", pairWithNumber(values.centre_mpa), GREY, {
          borderWidth: 1,
        }),
        createLineSeries(
          "Control limits",
          pairWithNumber(values.lower_limit_mpa),
          GREY,
          LIMIT_STYLE,
        ),
        createLineSeries("", pairWithNumber(values.upper_limit_mpa), GREY, LIMIT_STYLE),
        values.required_mean_mpa &&
          createLevelSeries(
            "Mean that the target needs",
            dates,
            values.required_mean_mpa,
            COLOURS[2],
          ),
      ],
    },
    csvRows: [
      ["date", "n_beams", ...columns],
      ...dates.map((date, index) => [
        date,
        n_beams[index],
        ...columns.map((column) => values[column][index]),
      ]),
    ],
  };
}

function buildCusumPanel({ label, chart: { dates, strengths } }) {
  const series = Object.entries(strengths).map(([name, { cusum }], index) =>
    createLineSeries(SYMBOLS[name], pairWithNumber(cusum), COLOURS[index], { borderWidth: 1.5 }),
  );
  return {
    key: "cusum",
    title: "Evidence of a drop (CUSUM)",
    wide: true,
    chart: {
      description: `The CUSUM of ${label}, which raises an alarm above 1.`,
      x: buildDateAxis(dates),
      y: { title: "Fraction of the alarm limit", max: CUSUM_AXIS_MAX, step: 0.5 },
      series: [...series, createLevelSeries("Alarm limit", dates, 1, ALARM_COLOUR)],
    },
  };
}

/** Returns the chart panels of `mix`, an entry of the response's `mixes`. */
export function buildControlPanels(mix) {
  const names = Object.keys(mix.chart.strengths);
  return names.length
    ? [...names.map((name) => buildMeansPanel(mix, name)), buildCusumPanel(mix)]
    : [];
}
