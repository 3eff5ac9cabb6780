import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isNotFound } from "../../src/client/errors.ts";
import { errorText } from "./error-text.ts";

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}

/**
 * Renders a query's data once loaded. If a refresh fails, the last data stays below the error,
 * unless its subject has been deleted.
 */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  return (
    <>
      <ErrorNotice message={errorText(query.error)}>
        <button type="button" onClick={() => query.refetch()}>
          Try again
        </button>
      </ErrorNotice>
      {query.isPending && <Loading />}
      {query.data !== undefined && !isNotFound(query.error) && children(query.data)}
    </>
  );
}

export function Loading() {
  return (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}

export function ErrorNotice({ message, children }: { message?: string; children?: ReactNode }) {
  if (!message) return null;
  return (
    <div className="notice bad" role="alert">
      <p>{message}</p>
      {children}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <div className="muted">{children}</div>}
    </div>
  );
}
