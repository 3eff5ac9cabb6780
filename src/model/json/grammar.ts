// JSON's grammar (RFC 8259) as a table: for each state and byte, the next state or an action.
// Inside a string any byte from 0x80 is allowed, as it is for `JSON.parse` after lenient decoding.

const STATE_NAMES = [
  ...["value", "firstItem", "firstKey", "key", "colon", "afterValue"],
  ...["minus", "zero", "integer", "point", "fraction", "e", "exponentSign", "exponent"],
  ...["t", "tr", "tru", "f", "fa", "fal", "fals", "n", "nu", "nul"],
  ...["text", "textEscape", "textHex1", "textHex2", "textHex3", "textHex4"],
  ...["name", "nameEscape", "nameHex1", "nameHex2", "nameHex3", "nameHex4"],
] as const;

type StateName = (typeof STATE_NAMES)[number];

const stateOf = (name: StateName) => STATE_NAMES.indexOf(name);

export const EXPECT_VALUE = stateOf("value");
export const EXPECT_FIRST_ITEM = stateOf("firstItem");
export const EXPECT_FIRST_KEY = stateOf("firstKey");
export const EXPECT_KEY = stateOf("key");
export const AFTER_VALUE = stateOf("afterValue");

/** An entry from this number up is an action, which needs the stack of open brackets. */
export const FIRST_ACTION = 64;
export const OPEN = 64;
export const CLOSE = 65;
export const COMMA = 66;
export const COLON = 67;
const INVALID = 68;

/** Read it at `state * 256 + byte`. */
export const TRANSITIONS = new Uint8Array(STATE_NAMES.length * 256).fill(INVALID);

const SPACE = " \t\n\r";
const DIGITS = "0123456789";
const HEX_DIGITS = `${DIGITS}abcdefABCDEF`;

function on(from: StateName, characters: string, to: StateName | number): void {
  for (const byte of new TextEncoder().encode(characters)) {
    TRANSITIONS[stateOf(from) * 256 + byte] = typeof to === "number" ? to : stateOf(to);
  }
}

function addStructure(): void {
  for (const state of ["value", "firstItem", "firstKey", "key", "colon"] as const) {
    on(state, SPACE, state);
  }
  for (const state of ["value", "firstItem"] as const) {
    on(state, "[{", OPEN);
    on(state, '"', "text");
    on(state, "-", "minus");
    on(state, DIGITS, "integer");
    on(state, "0", "zero");
    for (const letter of ["t", "f", "n"] as const) on(state, letter, letter);
  }
  for (const state of ["afterValue", "zero", "integer", "fraction", "exponent"] as const) {
    on(state, SPACE, "afterValue");
    on(state, ",", COMMA);
    on(state, "]}", CLOSE);
  }
  on("firstItem", "]", CLOSE);
  on("firstKey", "}", CLOSE);
  on("firstKey", '"', "name");
  on("key", '"', "name");
  on("colon", ":", COLON);
}

function addNumbers(): void {
  on("minus", DIGITS, "integer");
  on("minus", "0", "zero");
  on("integer", DIGITS, "integer");
  for (const state of ["zero", "integer"] as const) on(state, ".", "point");
  for (const state of ["point", "fraction"] as const) on(state, DIGITS, "fraction");
  for (const state of ["zero", "integer", "fraction"] as const) on(state, "eE", "e");
  on("e", "+-", "exponentSign");
  for (const state of ["e", "exponentSign", "exponent"] as const) on(state, DIGITS, "exponent");
}

/** `prefixes` are the states after each letter of `word` but the last. */
function addWord(word: string, prefixes: StateName[]): void {
  for (const [index, state] of prefixes.entries()) {
    on(state, word.charAt(index + 1), prefixes[index + 1] ?? "afterValue");
  }
}

function addString(kind: "text" | "name", after: StateName): void {
  TRANSITIONS.fill(stateOf(kind), stateOf(kind) * 256 + 0x20, (stateOf(kind) + 1) * 256);
  on(kind, '"', after);
  on(kind, "\\", `${kind}Escape`);
  on(`${kind}Escape`, '"\\/bfnrt', kind);
  on(`${kind}Escape`, "u", `${kind}Hex1`);
  on(`${kind}Hex1`, HEX_DIGITS, `${kind}Hex2`);
  on(`${kind}Hex2`, HEX_DIGITS, `${kind}Hex3`);
  on(`${kind}Hex3`, HEX_DIGITS, `${kind}Hex4`);
  on(`${kind}Hex4`, HEX_DIGITS, kind);
}

addStructure();
addNumbers();
addWord("true", ["t", "tr", "tru"]);
addWord("false", ["f", "fa", "fal", "fals"]);
addWord("null", ["n", "nu", "nul"]);
addString("text", "afterValue");
addString("name", "colon");
