import { useMutation } from "@tanstack/react-query";
import type { Attempt } from "../../src/client/index.ts";
import { needsPayload, toCurl } from "../../src/model/curl.ts";
import { MASK } from "../../src/model/mask.ts";
import { useSession } from "../app/session.ts";
import { Copyable } from "../ui/copyable.tsx";
import { download } from "../ui/download.ts";
import { errorText } from "../ui/error-text.ts";
import { ErrorNotice } from "../ui/states.tsx";

interface Props {
  request: NonNullable<Attempt["request"]>;
  eventId: string;
}

/** Copies a request as a command, or shows the command where the page may not use the clipboard. */
export function CopyAsCurl({ request, eventId }: Props) {
  const { api } = useSession();
  const { data, error, mutate } = useMutation({
    async mutationFn() {
      const payload = needsPayload(request) ? await api.events.payload(eventId) : undefined;
      const curl = toCurl(request, payload);
      return { ...curl, isCopied: await tryToCopy(curl.command) };
    },
  });

  const { body } = request;
  const file = data?.file;
  const notes = data && [
    data.isCopied ? "Copied." : "Copy the command below.",
    data.hasMasks && `Replace each ${MASK} with the real value.`,
    file && `It reads the file ${file}, ${describeOrigin(body)}.`,
    "Most receivers refuse a signature that is over five minutes old.",
  ];
  return (
    <>
      <div className="row">
        <button type="button" onClick={() => mutate()}>
          Copy as curl
        </button>
        {file && typeof body === "string" && (
          <button type="button" onClick={() => download(file, body)}>
            Save the body
          </button>
        )}
        <p className="muted" role="status">
          {notes?.filter(Boolean).join(" ")}
        </p>
      </div>
      <ErrorNotice message={errorText(error)} />
      {data && !data.isCopied && <Copyable text={data.command} />}
    </>
  );
}

function describeOrigin(transformedBody: string | null | undefined): string {
  if (transformedBody === undefined) return "which Download below saves";
  return transformedBody === null ? "where you have to put the body" : "so save the body first";
}

/** Plain HTTP and most frames have no clipboard API. */
async function tryToCopy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
