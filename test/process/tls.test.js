import { expect, test } from "vitest";
import { makeCertificate } from "../support/certificate.js";
import { SLOW, startProcess } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";

test("TLS connections are kept and resumed, and a trusted certificate must still name the host", async () => {
  const authority = makeCertificate();
  const gateway = await startProcess({ env: { NODE_EXTRA_CA_CERTS: authority.file } });
  const sockets = [];
  const receiver = await startReceiver(({ response }, index) => {
    sockets.push({ socket: response.socket, isResumed: response.socket.isSessionReused() });
    return {
      status: 200,
      headers: index === 0 ? { "keep-alive": "timeout=600" } : { connection: "close" },
    };
  }, makeCertificate(authority));
  const send = ({ id }) => gateway.send("{}", { destinationId: id });

  const named = await gateway.addDestination(receiver);
  for (let count = 0; count < 3; count++) await gateway.finished(await send(named));

  expect(sockets[1].socket).toBe(sockets[0].socket);
  expect(sockets.map(({ isResumed }) => isResumed)).toEqual([false, false, true]);

  const url = `https://localhost:${receiver.port}/`;
  const misnamed = await gateway.addDestination({ url }, { retry: SLOW });
  const { attempts } = await gateway.attempted(await send(misnamed));

  expect(attempts[0].error).toEqual({ kind: "tls", message: expect.stringContaining("localhost") });
});
