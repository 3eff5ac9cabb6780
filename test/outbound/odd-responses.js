// What old servers and appliances answer. Each has the status that must decide the attempt, the
// body that the history must show, and whether the connection may be used again. A server keeps its
// connection open unless `ending` says otherwise.

const OK = "HTTP/1.1 200 OK\r\n";
const BODY = "Content-Length: 2\r\n\r\nok";
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;
const CONTINUE = "HTTP/1.1 100 Continue\r\n";

const reused = (name, text, more) => ({
  name,
  text,
  status: 200,
  body: "ok",
  isReused: true,
  ...more,
});
const dropped = (name, text, more) => reused(name, text, { isReused: false, ...more });
const closed = (name, text, body = "") => dropped(name, text, { body, ending: "end" });

export const ODD_RESPONSES = [
  reused("nothing odd", OK + BODY),
  reused("an unasked 100", `${CONTINUE}\r\n${OK}${BODY}`),
  reused(
    "100, 102 and 103 with headers",
    `${CONTINUE}Content-Length: 5\r\n\r\nHTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n${OK}${BODY}`,
  ),
  reused("a 100 with no blank line", CONTINUE + OK + BODY),
  reused("a 100 before a 503", `${CONTINUE}\r\nHTTP/1.1 503 Busy\r\n${BODY}`, { status: 503 }),

  reused("no reason phrase", `HTTP/1.1 200\r\n${BODY}`),
  reused("no space before the reason", `HTTP/1.1 200OK\r\n${BODY}`),
  reused("two spaces before the status", `HTTP/1.1  200  OK\r\n${BODY}`),
  reused("a tab before the status", `HTTP/1.1\t200\tOK\r\n${BODY}`),
  reused("a reason in Latin-1", `HTTP/1.1 200 Re\xe7u\r\n${BODY}`),
  reused("a status of 299", `HTTP/1.1 299 Fine\r\n${BODY}`, { status: 299 }),
  reused("a status of 999", `HTTP/1.1 999 Denied\r\n${BODY}`, { status: 999 }),
  reused("http in lower case", `http/1.1 200 ok\r\n${BODY}`),
  reused("a blank line first", `\r\n${OK}${BODY}`),
  reused("a byte order mark first", `\xef\xbb\xbf${OK}${BODY}`),
  reused("HTTP/1.0 with keep-alive", `HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\n${BODY}`),
  dropped("HTTP/1.0", `HTTP/1.0 200 OK\r\n${BODY}`),
  dropped("HTTP/2 as text", `HTTP/2 200\r\n${BODY}`),
  dropped("HTTP/1.2", `HTTP/1.2 200 OK\r\n${BODY}`),
  dropped("no version", `HTTP 200 OK\r\n${BODY}`),

  reused("bare LF line ends", "HTTP/1.1 200 OK\nContent-Length: 2\n\nok"),
  reused("CR CR LF line ends", "HTTP/1.1 200 OK\r\r\nContent-Length: 2\r\r\n\r\r\nok"),
  closed("bare CR line ends", "HTTP/1.1 200 OK\rContent-Length: 0\r\r"),
  reused("20 KB of headers", `${OK}${`X-Pad: ${"x".repeat(1000)}\r\n`.repeat(20)}${BODY}`),
  reused("one header of 60 KB", `${OK}X-Pad: ${"x".repeat(60_000)}\r\n${BODY}`),
  reused("3,000 headers", `${OK}${"X-A: b\r\n".repeat(3000)}${BODY}`),
  dropped("1 MB of headers", `${OK}X-Pad: ${"x".repeat(1_000_000)}\r\n${BODY}`, { body: "" }),
  reused("control bytes in a value", `${OK}X-A: \x01\x7f\xff\r\n${BODY}`),
  reused("NUL in a value", `${OK}X-A: a\0b\r\n${BODY}`),
  dropped("a folded header", `${OK}X-A: one\r\n\ttwo\r\n${BODY}`),
  dropped("a space in the blank line", `${OK}Content-Length: 2\r\n \r\nok`),
  dropped("a space before the first header", `${OK} X-A: b\r\n${BODY}`),
  dropped("a space before the colon", `${OK}Content-Length : 2\r\n\r\nok`),
  dropped("a space in a name", `${OK}Powered By: x\r\n${BODY}`),
  dropped("an empty name", `${OK}: x\r\n${BODY}`),
  dropped("a line with no colon", `${OK}Warning in line 3\r\n${BODY}`),
  dropped("the status line twice", OK + OK + BODY),
  dropped("Connection: close, left open", `${OK}Connection: close\r\n${BODY}`),
  closed("a status line alone", OK),
  closed("a status line with no line end", "HTTP/1.1 200 OK"),
  closed("no blank line after the headers", `${OK}Content-Length: 0\r\n`),

  closed("no length", `${OK}\r\nok`, "ok"),
  reused("the same length twice", `${OK}Content-Length: 2\r\n${BODY}`),
  reused("a list of equal lengths", `${OK}Content-Length: 2, 2\r\n\r\nok`),
  dropped("two different lengths", `${OK}Content-Length: 7\r\n${BODY}`),
  dropped("a negative length", `${OK}Content-Length: -1\r\n\r\nok`),
  dropped("a length that is no number", `${OK}Content-Length: two\r\n\r\nok`),
  closed("a length of 30 digits", `${OK}Content-Length: ${"9".repeat(30)}\r\n\r\nok`, "ok"),
  dropped("a length that is too short", `${OK}${BODY}ay`),
  closed("a length that is too long", `${OK}Content-Length: 9\r\n\r\nok`, "ok"),
  dropped("a reset within the body", `${OK}Content-Length: 9\r\n\r\nok`, { ending: "reset" }),
  dropped("a second response", `${OK}${BODY}HTTP/1.1 500 Oops\r\n${BODY}`),
  reused("gzip that is not", `${OK}Content-Encoding: gzip\r\n${BODY}`),
  reused("a 204", "HTTP/1.1 204 No Content\r\n\r\n", { status: 204, body: "" }),
  dropped("a 204 with a body", `HTTP/1.1 204 No Content\r\n${BODY}`, { status: 204, body: "" }),
  dropped("a 204 with a length and no body", "HTTP/1.1 204 \r\nContent-Length: 2\r\n\r\n", {
    status: 204,
    body: "",
  }),
  dropped("a chunked 204", "HTTP/1.1 204 \r\nTransfer-Encoding: chunked\r\n\r\n", {
    status: 204,
    body: "",
  }),

  reused(
    "chunks with an extension and a trailer",
    `${CHUNKED}1;a=b\r\no\r\n1\r\nk\r\n0\r\nX-A: b\r\n\r\n`,
  ),
  reused("chunk sizes padded with spaces", `${CHUNKED}2  \r\nok\r\n0  \r\n\r\n`),
  reused("chunks with bare LF", `${CHUNKED}2\nok\n0\n\n`),
  dropped(
    "chunks and a length",
    `${OK}Content-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n`,
  ),
  dropped("chunked twice", `${OK}Transfer-Encoding: chunked, chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n`),
  dropped("the coding identity", `${OK}Transfer-Encoding: identity\r\n${BODY}`),
  dropped("chunked, with a plain body", `${CHUNKED}thanks\r\n`, { body: "" }),
  dropped("a chunk longer than its size", `${CHUNKED}2\r\nokay\r\n0\r\n\r\n`),
  closed("no last chunk", `${CHUNKED}2\r\nok\r\n`, "ok"),
];

/** Answers that have no final status line. */
export const NOT_RESPONSES = [
  ["a body alone", "OK"],
  ["another protocol", "SSH-2.0-OpenSSH\r\n"],
  ["a warning before the status line", `Warning: line 3\r\n${OK}${BODY}`],
  ["a status of two digits", `HTTP/1.1 20 OK\r\n${BODY}`],
  ["a status of four digits", `HTTP/1.1 2000 OK\r\n${BODY}`],
  ["a status of 000", `HTTP/1.1 000 OK\r\n${BODY}`],
  ["a 101 and then another protocol", "HTTP/1.1 101 Switching Protocols\r\n\r\n\x81\x02ok"],
  ["a flood of 102", "HTTP/1.1 102 Processing\r\n\r\n".repeat(20_000)],
];
