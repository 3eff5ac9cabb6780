import type { Verification } from "../../src/model/retry-policy.ts";
import { useRetryPolicy } from "../policy/published-policy.tsx";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Verbatim } from "../ui/verbatim.tsx";
import "./options.css";

/** Each way for a receiver to check a destination's requests, as its published policy has them. */
export function HowToVerify({ id }: { id: string }) {
  const policy = useRetryPolicy(id);
  return (
    <Card title="How to verify">
      <Loaded query={policy}>
        {({ verification }) => verification.map((way) => <Way key={way.title} {...way} />)}
      </Loaded>
    </Card>
  );
}

function Way({ title, summary, steps }: Verification) {
  return (
    <div className="verification">
      <h3>{title}</h3>
      <p>
        <WithCode text={summary} />
      </p>
      {steps.length > 0 && (
        <details>
          <summary>Step by step</summary>
          <ol>
            {steps.map((step) => (
              <li key={step}>
                <WithCode text={step} />
              </li>
            ))}
          </ol>
        </details>
      )}
    </div>
  );
}

/** Shows as code what is between backticks. */
function WithCode({ text }: { text: string }) {
  return text.split("`").map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity but their place
      <code key={index}>
        <Verbatim text={part} />
      </code>
    ),
  );
}
