// The worker that holds the WebSocket, so that the sound does not wait while the page is drawn. Commands and results
// pass between the page and the server, and blocks of sound go straight to the speaker.

const RETRY_MS = 1000;

/** @type {WebSocket} */
let socket;
/** @type {MessagePort | undefined} */
let speaker;

/** @param {string | Uint8Array<ArrayBuffer>} data */
function send(data) {
    if (socket.readyState === WebSocket.OPEN) socket.send(data);
}

function connect() {
    socket = new WebSocket(`ws://${location.host}/socket`);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => speaker?.postMessage(null);
    socket.onmessage = ({ data }) => (typeof data === "string" ? postMessage(JSON.parse(data)) : speaker?.postMessage(data, [data]));
    socket.onclose = () => {
        postMessage({ kind: "closed" });
        setTimeout(connect, RETRY_MS);
    };
}

onmessage = ({ data, ports: [port] }) => {
    if (!port) return send(JSON.stringify(data));
    speaker = port;
    port.onmessage = ({ data: blocks }) => send(Uint8Array.of(blocks));
};
connect();

export {};
