const charts = [...document.querySelectorAll(".chart")];
const config = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
  toImageButtonOptions: { scale: 2 },
};

for (const chart of charts) {
  const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
  chart.style.height = `${layout.height}px`;
  delete layout.height;
  Plotly.newPlot(chart, data, layout, config);
}

// Printing waits for no resize, so the charts take the paper's width here, whatever the window's.
function fitTo(paper) {
  document.body.classList.toggle("paper", paper);
  for (const chart of charts) Plotly.relayout(chart, { autosize: true });
}
addEventListener("beforeprint", () => fitTo(true));
addEventListener("afterprint", () => fitTo(false));
