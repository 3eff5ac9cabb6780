import { useMemo, useRef } from "react";
import { parseDuration } from "../../src/model/duration.ts";
import type { Counts } from "../../src/model/status.ts";
import { useFilters } from "../app/location.ts";
import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { ChoiceFilter } from "../ui/filters.tsx";
import { formatCount, sum } from "../ui/format.ts";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import type { Outage } from "./outages.ts";
import { outcomeOptions, stacked } from "./outcome-options.ts";
import { Plot } from "./plot.tsx";

const DEFAULT_RANGE = { span: "30m", step: "1m", label: "Last 30 minutes" };
const RANGES = [
  DEFAULT_RANGE,
  { span: "3h", step: "5m", label: "Last 3 hours" },
  { span: "24h", step: "30m", label: "Last 24 hours" },
  { span: "7d", step: "4h", label: "Last 7 days" },
];

interface Props {
  destinationId?: string;
  outages?: Outage[];
}

/** A card that charts delivered, retried and dead counts over a chosen time range. */
export function Outcomes({ destinationId, outages = [] }: Props) {
  const { api } = useSession();
  const [{ range }, change] = useFilters(["range"]);
  const { span, step } = RANGES.find((each) => each.span === range) ?? DEFAULT_RANGE;
  const counts = usePolledQuery(["counts", destinationId, span], () => {
    const since = new Date(Date.now() - parseDuration(span)).toISOString();
    return api.reports.counts({ since, step }, destinationId);
  });

  const picker = (
    <ChoiceFilter
      label="Time range"
      value={span}
      options={Object.fromEntries(RANGES.map((each) => [each.span, each.label]))}
      onChange={(chosen) => change({ range: chosen })}
    />
  );
  return (
    <Card title="Outcomes" actions={picker}>
      <Loaded query={counts}>
        {(data) => <Chart counts={data} stepMs={parseDuration(step)} outages={outages} />}
      </Loaded>
    </Card>
  );
}

function Chart({ counts, stepMs, outages }: { counts: Counts; stepMs: number; outages: Outage[] }) {
  const latestOutages = useRef(outages);
  latestOutages.current = outages;
  const options = useMemo(() => outcomeOptions(stepMs, () => latestOutages.current), [stepMs]);

  const total = (name: "succeeded" | "retried" | "dead") =>
    formatCount(sum(counts.data.map((step) => step[name])));
  const since = Date.parse(counts.data[0]?.at ?? "");

  return (
    <div className="chart">
      <ul className="legend">
        <li className="delivered">
          <strong>{total("succeeded")}</strong> delivered
        </li>
        <li className="retried">
          <strong>{total("retried")}</strong> retried
        </li>
        <li className="dead">
          <strong>{total("dead")}</strong> dead
        </li>
        {outages.some(({ to }) => to > since) && <li className="outage">outage</li>}
      </ul>
      <Plot label="Outcomes over time" options={options} data={stacked(counts, stepMs)} />
    </div>
  );
}
