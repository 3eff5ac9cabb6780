// The ceiling: nothing is stored.
import { deliver, serve } from "./front.js";

await serve((event) => void deliver(event));
