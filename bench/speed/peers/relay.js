// Forwards events without storing them, which gives an upper bound for the other contenders.
import { deliver, serve } from "./http.js";

await serve((event) => void deliver(event));
