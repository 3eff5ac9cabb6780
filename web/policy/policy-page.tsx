import "./no-eval.ts";
import { useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import type { Destination } from "../../src/client/index.ts";
import { describeRetryPolicy } from "../../src/model/retry-policy.ts";
import type { EffectiveSettings } from "../../src/model/settings.ts";
import { useAction, useStaticQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { nameOf } from "../destinations/labels.tsx";
import { Card, Page } from "../ui/page.tsx";
import { ErrorNotice, Loaded } from "../ui/states.tsx";
import { type Edits, preview, toPatch } from "./edits.ts";
import { PolicyForm } from "./policy-form.tsx";
import { PolicySummary } from "./published-policy.tsx";

export default function PolicyPage({ id }: { id: string }) {
  const { api } = useSession();
  const query = useStaticQuery(["destination to edit", id], () => api.destinations.get(id));
  return <Loaded query={query}>{(saved) => <Editor saved={saved} />}</Loaded>;
}

function Editor({ saved }: { saved: Destination }) {
  const { api } = useSession();
  const [, navigate] = useLocation();
  const [edits, setEdits] = useState<Edits>({ texts: {}, hasBreaker: saved.breaker !== false });
  const back = `/destinations/${saved.id}`;
  const save = useAction(
    () => api.destinations.update(saved.id, toPatch(saved, edits)),
    () => navigate(back),
  );

  // While a value is invalid, keep showing the last valid settings.
  const result = preview(saved, edits);
  const lastValid = useRef<EffectiveSettings>(saved);
  if (result.kind === "valid") lastValid.current = result.settings;
  const problems = result.kind === "invalid" ? result.problems : {};

  const actions = (
    <>
      <Link to={back} className="button">
        Cancel
      </Link>
      <button
        type="submit"
        className="primary"
        disabled={result.kind === "invalid" || save.isPending}
      >
        Save policy
      </button>
    </>
  );

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate();
      }}
    >
      <Page
        title="Edit policy"
        parent={{ to: back, title: nameOf(saved) }}
        lead="Only the fields that you change are stored. Empty one to restore its default."
        actions={actions}
      >
        <ErrorNotice message={save.error?.message ?? problems.breaker} />
        <div className="columns even">
          <PolicyForm
            edits={edits}
            settings={lastValid.current}
            problems={problems}
            onChange={setEdits}
          />
          <div className="sticky">
            <Card title="Schedule">
              <PolicySummary policy={describeRetryPolicy(lastValid.current)} />
            </Card>
          </div>
        </div>
      </Page>
    </form>
  );
}
