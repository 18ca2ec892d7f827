// A proxy in front of the server, which can speak TLS and can let its connections die without a word.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as net from "node:net";
import * as tls from "node:tls";

function selfSigned() {
  const request = "req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=arena -addext subjectAltName=IP:127.0.0.1";
  const pem = execFileSync("openssl", request.split(" "), { stdio: "pipe" });
  return { key: pem, cert: pem };
}

export class Proxy {
  #sockets = new Set();

  /** `port` gives the server's, which is known only once that has started. */
  static async start(test, port, usesTls) {
    const proxy = new Proxy();
    const relay = (client) => proxy.#join(client, net.connect(port(), "127.0.0.1"));
    const server = usesTls ? tls.createServer(selfSigned(), relay) : net.createServer(relay);
    await once(server.listen(0, "127.0.0.1"), "listening");
    proxy.url = `${usesTls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
    test.after(() => {
      server.close();
      proxy.#sockets.forEach((socket) => socket.destroy());
    });
    return proxy;
  }

  #join(client, server) {
    client.once("data", (bytes) => (client.request = server.request = bytes.toString("latin1").split("\r\n")[0]));
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      this.#sockets.add(from);
      from.on("data", (bytes) => from.isFrozen || to.write(bytes));
      from.on("close", () => from.isFrozen || to.end());
      from.on("error", () => from.destroy());
    }
  }

  /** From now on, the open connections whose first request matches `pattern` carry nothing, and stay open. */
  freeze(pattern) {
    for (const socket of this.#sockets) socket.isFrozen ||= pattern.test(socket.request);
  }
}
