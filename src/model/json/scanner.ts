import { quote } from "../errors.ts";
import type { Steps } from "../steps.ts";
import {
  AFTER_VALUE,
  CLOSE,
  COLON,
  COMMA,
  EXPECT_FIRST_ITEM,
  EXPECT_FIRST_KEY,
  EXPECT_KEY,
  EXPECT_VALUE,
  FIRST_ACTION,
  OPEN,
  TRANSITIONS,
} from "./grammar.ts";

/** Gets the JSON of each member of the outermost array or object. An array's items have no key. */
export type MemberListener = (value: Uint8Array, key: Uint8Array | null) => void;

const BYTES_PER_STEP = 64 * 1024;
/** A listener takes far longer for a member than the scanner takes for its bytes. */
const MEMBERS_PER_STEP = 500;

const SPACE = 0x20;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/**
 * Checks JSON without building it, and returns what is wrong with it, or null. It accepts exactly
 * what `JSON.parse(new TextDecoder().decode(bytes))` does, in one bit of memory for each level of
 * nesting. `JSON.parse` cannot be interrupted, and takes many times the size of its input.
 */
export function* scanJson(bytes: Uint8Array, onMember?: MemberListener): Steps<string | null> {
  const scanner = new Scanner(bytes, onMember);
  while (scanner.advance()) yield;
  return scanner.problem();
}

/** The first character of valid JSON, which tells the type of its value. */
export function firstCharacter(json: Uint8Array): string {
  return String.fromCharCode(trim(json, startOf(json), json.length)[0] ?? 0);
}

function trim(bytes: Uint8Array, from: number, to: number): Uint8Array {
  let start = from;
  let end = to;
  while (start < end && (bytes[start] ?? 0) <= SPACE) start += 1;
  while (start < end && (bytes[end - 1] ?? 0) <= SPACE) end -= 1;
  return bytes.subarray(start, end);
}

function startOf(bytes: Uint8Array): number {
  const hasByteOrderMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  return hasByteOrderMark ? 3 : 0;
}

class Scanner {
  readonly #bytes: Uint8Array;
  readonly #onMember: MemberListener | undefined;
  #position: number;
  #state = EXPECT_VALUE;
  #isInvalid = false;

  #depth = 0;
  /** One bit for each open bracket, set for an object. */
  #stack = new Uint8Array(16);

  #memberStart = 0;
  #key: Uint8Array | null = null;
  #membersInStep = 0;

  constructor(bytes: Uint8Array, onMember: MemberListener | undefined) {
    this.#bytes = bytes;
    this.#onMember = onMember;
    this.#position = startOf(bytes);
  }

  /** Scans one step's worth, and says whether there is more to scan. */
  advance(): boolean {
    const bytes = this.#bytes;
    const transitions = TRANSITIONS;
    const end = Math.min(bytes.length, this.#position + BYTES_PER_STEP);
    let position = this.#position;
    let state = this.#state;
    this.#membersInStep = 0;

    while (position < end) {
      const next = transitions[(state << 8) | (bytes[position] ?? 0)] ?? 0;
      if (next < FIRST_ACTION) {
        state = next;
        position += 1;
        continue;
      }

      state = this.#act(next, state, position);
      if (this.#isInvalid) break;
      position += 1;
      if (this.#membersInStep === MEMBERS_PER_STEP) break;
    }

    this.#position = position;
    this.#state = state;
    return !this.#isInvalid && position < bytes.length;
  }

  problem(): string | null {
    if (this.#isInvalid) {
      const rest = this.#bytes.subarray(this.#position, this.#position + 16);
      const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(rest);
      return `unexpected ${quote(text)} at byte ${(this.#position + 1).toLocaleString("en")}`;
    }

    // A number has no closing mark, so the state to test is the one that a space would lead to.
    const isComplete = this.#depth === 0 && TRANSITIONS[(this.#state << 8) | SPACE] === AFTER_VALUE;
    if (isComplete) return null;
    return this.#bytes.length === 0 ? "it is empty" : "it ends too soon";
  }

  /** Returns the next state. */
  #act(action: number, state: number, position: number): number {
    const byte = this.#bytes[position];

    if (action === OPEN) {
      this.#push(byte === OPEN_BRACE);
      if (this.#depth === 1) this.#memberStart = position + 1;
      return byte === OPEN_BRACE ? EXPECT_FIRST_KEY : EXPECT_FIRST_ITEM;
    }
    if (action === COLON) {
      if (this.#isReporting()) this.#key = this.#takeUpTo(position);
      return EXPECT_VALUE;
    }
    if (action === COMMA && this.#depth > 0) {
      if (this.#isReporting()) this.#report(position);
      return this.#isInObject() ? EXPECT_KEY : EXPECT_VALUE;
    }
    if (action === CLOSE && this.#depth > 0 && this.#isInObject() === (byte === CLOSE_BRACE)) {
      const isEmpty = state === EXPECT_FIRST_KEY || state === EXPECT_FIRST_ITEM;
      if (this.#isReporting() && !isEmpty) this.#report(position);
      this.#depth -= 1;
      return AFTER_VALUE;
    }

    this.#isInvalid = true;
    return state;
  }

  #push(isObject: boolean): void {
    const index = this.#depth >> 3;
    if (index === this.#stack.length) {
      const larger = new Uint8Array(2 * index);
      larger.set(this.#stack);
      this.#stack = larger;
    }

    const bit = 1 << (this.#depth & 7);
    const bits = this.#stack[index] ?? 0;
    this.#stack[index] = isObject ? bits | bit : bits & ~bit;
    this.#depth += 1;
  }

  #isInObject(): boolean {
    const level = this.#depth - 1;
    return ((this.#stack[level >> 3] ?? 0) & (1 << (level & 7))) !== 0;
  }

  #isReporting(): boolean {
    return this.#depth === 1 && this.#onMember !== undefined;
  }

  #report(end: number): void {
    this.#onMember?.(this.#takeUpTo(end), this.#key);
    this.#membersInStep += 1;
  }

  #takeUpTo(end: number): Uint8Array {
    const taken = trim(this.#bytes, this.#memberStart, end);
    this.#memberStart = end + 1;
    return taken;
  }
}
