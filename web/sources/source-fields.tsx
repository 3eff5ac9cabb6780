import { useState } from "react";
import { SecretField, SelectField, TextField } from "../ui/fields.tsx";
import type { Form } from "../ui/use-form.ts";
import { PROVIDERS } from "./providers.ts";
import { type FieldName, providerOf } from "./source-form.ts";

interface Props {
  form: Form<FieldName>;
}

const HASHES = { sha256: "SHA-256", sha1: "SHA-1", sha512: "SHA-512" };
const ENCODINGS = { hex: "Hex", base64: "Base64", base64url: "Base64url" };
const KEY_ENCODINGS = { text: "Text", base64: "Base64", hex: "Hex" };

const OPTIONS = ["idPath", "typePath", "tolerance", "limits.perSecond"] as const;

/** The fields that only the chosen provider has. */
export function ProviderFields({ form, hasVerifyToken }: Props & { hasVerifyToken: boolean }) {
  const { bind } = form;
  switch (providerOf(form.values)) {
    case "meta":
      return (
        <SecretField
          required={!hasVerifyToken}
          placeholder={hasVerifyToken ? "Unchanged" : undefined}
          hint="Any text of your own. Give Meta the same one with the callback URL."
          {...bind("verifyToken")}
        />
      );
    case "token":
      return (
        <div className="fields">
          <TextField
            placeholder="Authorization"
            hint="Where the token is."
            {...bind("token.header")}
          />
          <TextField hint="Its name, if the token is in the URL." {...bind("token.query")} />
        </div>
      );
    case "hmac":
      return <HmacFields form={form} />;
    default:
      return null;
  }
}

function HmacFields({ form: { bind } }: Props) {
  return (
    <>
      <div className="fields">
        <TextField placeholder="x-signature" {...bind("hmac.header")} />
        <TextField {...bind("hmac.timestampHeader")} />
      </div>
      <TextField
        placeholder="{body}"
        hint="Such as {timestamp}.{body}. It may also have {id}, {type} and {url}."
        {...bind("hmac.content")}
      />
      <div className="fields">
        <SelectField options={HASHES} {...bind("hmac.hash")} />
        <SelectField options={ENCODINGS} {...bind("hmac.encoding")} />
        <SelectField options={KEY_ENCODINGS} {...bind("hmac.secretEncoding")} />
      </div>
      <div className="fields">
        <TextField {...bind("hmac.idHeader")} />
        <TextField {...bind("hmac.typeHeader")} />
      </div>
    </>
  );
}

/** What most sources leave alone. It is folded away, unless one of its fields is refused. */
export function OptionFields({ form, isOpenAtFirst }: Props & { isOpenAtFirst: boolean }) {
  const { bind, problems, values } = form;
  const [isOpen, setOpen] = useState(isOpenAtFirst);

  return (
    <details
      open={isOpen || OPTIONS.some((name) => name in problems)}
      onToggle={(event) => setOpen(event.currentTarget.open)}
      onInvalidCapture={() => setOpen(true)}
    >
      <summary>More options</summary>
      <div className="stack">
        <div className="fields">
          <TextField hint="Such as data.id. A repeat is not delivered again." {...bind("idPath")} />
          <TextField hint="Such as data.type, or a form’s field." {...bind("typePath")} />
        </div>
        <div className="fields">
          <TextField
            type="number"
            step="any"
            min={0.001}
            placeholder="No limit"
            hint="More get 429, and are lost unless the provider retries."
            {...bind("limits.perSecond")}
          />
          {PROVIDERS[providerOf(values)].isTimed && (
            <TextField
              placeholder="5m"
              hint="How old a signed timestamp may be."
              {...bind("tolerance")}
            />
          )}
        </div>
      </div>
    </details>
  );
}
