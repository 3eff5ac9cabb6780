import { useQuery } from "@tanstack/react-query";
import { isNotFound } from "../../src/client/errors.ts";
import { useSession } from "../app/session.ts";
import { nameOf } from "./labels.tsx";

/** A destination as a confirmation names it. The URL and tenant tell apart two of the same name. */
export function DestinationName({ id }: { id: string }) {
  const { api, isOperator } = useSession();
  const { data, error } = useQuery({
    queryKey: ["destination", id],
    queryFn: () => api.destinations.get(id),
  });

  if (isNotFound(error)) return <span>{id} (deleted)</span>;
  if (!data) return <span>{id}</span>;

  const details = [
    data.description.trim() && data.url,
    isOperator && `tenant ${data.tenant}`,
    data.status !== "active" && data.status,
  ].filter(Boolean);
  return (
    <span>
      <strong>{nameOf(data)}</strong>
      {details.length > 0 && <span className="muted"> ({details.join(", ")})</span>}
    </span>
  );
}
