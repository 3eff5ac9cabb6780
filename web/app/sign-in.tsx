import { useState } from "react";
import logo from "../logo.svg";
import { TextField } from "../ui/fields.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { setToken } from "./token.ts";

export function SignIn({ authError }: { authError?: string }) {
  const [key, setKey] = useState("");

  return (
    <main className="sign-in">
      <form
        className="card padded stack"
        onSubmit={(event) => {
          event.preventDefault();
          setToken(key.trim());
        }}
      >
        <img src={logo} alt="" width={32} height={32} />
        <h1>Sign in to Reknock</h1>
        <ErrorNotice message={authError} />
        <TextField
          label="API key"
          type="password"
          required
          hint="An admin or read key. It is kept in this tab only."
          value={key}
          onChange={setKey}
        />
        <button type="submit" className="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
