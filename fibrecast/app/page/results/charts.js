// Charts of y against x, drawn by Chart.js. A chart is {x, y, description, series}.
// An axis is {title, step, format} and any Chart.js scale option. `format(value)` gives the text
// of a value, such as a date, in ticks, tooltips and the CSV.
// A series with an empty label is left out of the legend; its `csvLabel` names it in the CSV.

const { Chart } = window;

export const COLOURS = ["#14608f", "#c25a24", "#25806a", "#7a55a8", "#a03a5c", "#6b6f1d"];
export const GREY = "#66747f";
export const getColour = (index) => COLOURS[index % COLOURS.length];
const PRINT_SIZE = [400, 250];
const FULL_WIDTH_PRINT_SIZE = [830, 230];
const PRINT_PIXEL_RATIO = 3;

Object.assign(Chart.defaults, {
  animation: false,
  color: "#4a5a67",
  maintainAspectRatio: false,
  locale: "en-GB",
});
Object.assign(Chart.defaults.font, { family: "Inter, system-ui, sans-serif", size: 11.5 });

export const createLineSeries = (label, pairs, colour, style) => ({
  label,
  data: pairs.map(([x, y]) => ({ x, y })),
  borderColor: colour,
  backgroundColor: colour,
  borderWidth: 2,
  pointRadius: 0,
  pointHitRadius: 8,
  pointStyle: "line",
  showLine: true,
  ...style,
});

export const DASHED = { borderDash: [5, 4], borderWidth: 1.5 };
export const DOTTED = { pointRadius: 3, pointStyle: "circle" };

export const createPointSeries = (label, pairs, colour, style) =>
  createLineSeries(label, pairs, colour, {
    showLine: false,
    pointStyle: "circle",
    pointRadius: 4,
    borderWidth: 1.5,
    ...style,
  });

export const HOLLOW = { backgroundColor: "#ffffff" };

/** Returns the two series that fill the interval of [x, estimate] `pairs`. */
export function createBandSeries(label, pairs, colour, csvLabel = label) {
  const getBoundPairs = (bound) => pairs.map(([x, estimate]) => [x, estimate[bound]]);
  const style = { borderWidth: 0, backgroundColor: `${colour}22`, pointStyle: "rect", order: 1 };
  return [
    createLineSeries("", getBoundPairs("lower"), colour, {
      ...style,
      csvLabel: `${csvLabel}, lower`,
    }),
    createLineSeries(label, getBoundPairs("upper"), colour, {
      ...style,
      fill: "-1",
      csvLabel: `${csvLabel}, upper`,
    }),
  ];
}

function buildAxisOptions({ title, step, format, ...range }) {
  return {
    type: "linear",
    beginAtZero: true,
    title: { display: true, text: title },
    grid: { color: "#e9edf0", tickLength: 5 },
    border: { color: "#b6c0c8" },
    ticks: {
      maxTicksLimit: 10,
      maxRotation: 0,
      format: { useGrouping: false },
      stepSize: step,
      ...(format && { callback: (value) => format(value) }),
    },
    ...range,
  };
}

function buildChartOptions({ x, y }) {
  const formatTooltip = ({ dataset, raw }) =>
    `${dataset.csvLabel ?? dataset.label} ${raw.y.toPrecision(3)} at ${x.format?.(raw.x) ?? Number(raw.x.toPrecision(3))}`;
  const labels = { usePointStyle: true, boxHeight: 7, padding: 12, filter: (item) => item.text };
  return {
    parsing: false,
    scales: { x: buildAxisOptions(x), y: buildAxisOptions(y) },
    plugins: {
      legend: { position: "bottom", onClick: null, labels },
      tooltip: { callbacks: { label: formatTooltip } },
    },
  };
}

const listDatasets = (chart) => chart.series.flat().filter(Boolean);

/** Returns a header and one [series, x, y] row for each point of the chart's named series. */
export function listChartRows(chart) {
  const rows = listDatasets(chart).flatMap(({ label, csvLabel = label, data }) =>
    csvLabel ? data.map(({ x, y }) => [csvLabel, chart.x.format?.(x) ?? x, y]) : [],
  );
  return [["Series", chart.x.title, chart.y.title], ...rows];
}

/** Creates or updates the chart on `canvas`. */
export function drawChart(canvas, description) {
  const datasets = listDatasets(description);
  const chart = Chart.getChart(canvas);
  canvas.setAttribute("aria-label", description.description);
  if (!chart) {
    new Chart(canvas, {
      type: "scatter",
      data: { datasets },
      options: buildChartOptions(description),
    });
    return;
  }
  chart.data.datasets = datasets;
  chart.options = buildChartOptions(description);
  chart.update("none");
}

export const destroyChart = (canvas) => Chart.getChart(canvas)?.destroy();

// Printed charts have a fixed size and pixel ratio, independent of the screen.
addEventListener("beforeprint", () => {
  for (const chart of Object.values(Chart.instances)) {
    chart.options.devicePixelRatio = PRINT_PIXEL_RATIO;
    chart.resize(...(chart.canvas.closest(".full-chart") ? FULL_WIDTH_PRINT_SIZE : PRINT_SIZE));
  }
});
addEventListener("afterprint", () => {
  for (const chart of Object.values(Chart.instances)) {
    chart.options.devicePixelRatio = devicePixelRatio;
    chart.resize();
  }
});
