import "./styles/theme.css";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/controls.css";
import "./styles/tables.css";
import "./styles/content.css";
import "./styles/forms.css";
import "./styles/touch.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/app.tsx";
import { watchAddress } from "./app/navigation.ts";
import { watchForToken } from "./app/token.ts";
import { keepFocus } from "./ui/keep-focus.ts";
import { ignoreRepeatedInput } from "./ui/repeated-input.ts";

watchAddress();
watchForToken();
ignoreRepeatedInput();
keepFocus();

createRoot(document.body.appendChild(document.createElement("div"))).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
