const LIGHT = {
  card: "#ffffff",
  rule: "#d1d9e0",
  ink: "#1f2328",
  faint: "#59636e",
  down: "#f0f2f5",
  wasted: "#e5484d",
  taken: "#4c8ed9",
  lane: "#1a7f37",
};

const DARK: typeof LIGHT = {
  card: "#0d1117",
  rule: "#3d444d",
  ink: "#f0f6fc",
  faint: "#9198a1",
  down: "#1c222b",
  wasted: "#f2555a",
  taken: "#4493f8",
  lane: "#3fb950",
};

/** The chart draws its own background, so both palettes are legible on any page. */
export const CHART_STYLE = `
text { font-size: 13px;
  font-family: system-ui, "Segoe UI", Helvetica, Arial, sans-serif; }
.title { font-size: 19px; font-weight: 600; }
.small { font-size: 11px; }
.strong { font-weight: 700; }
.middle { text-anchor: middle; }
.end { text-anchor: end; }
.capacity { stroke-dasharray: 3 3; fill: none; }
${colours(LIGHT)}
@media (prefers-color-scheme: dark) {${colours(DARK)}}
`;

function colours(palette: typeof LIGHT): string {
  return `
text { fill: ${palette.ink}; }
.card { fill: ${palette.card}; stroke: ${palette.rule}; }
.rule { stroke: ${palette.rule}; }
.faint { fill: ${palette.faint}; }
.capacity { stroke: ${palette.faint}; }
.down { fill: ${palette.down}; }
.wasted { fill: ${palette.wasted}; }
.taken { fill: ${palette.taken}; }
.cleared { fill: ${palette.ink}; stroke: ${palette.card}; }
.lane { fill: ${palette.lane}; }
`;
}
