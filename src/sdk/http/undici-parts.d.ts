// undici's main file loads its fetch, WebSocket, cache and mocks, which would add a tenth of a second to every
// command. These are the two parts that a request needs. The build bundles them, so their paths cannot change under us.

declare module "undici/lib/dispatcher/agent.js" {
  export { Agent as default } from "undici";
}

declare module "undici/lib/api/api-request.js" {
  import type { Dispatcher } from "undici";
  export default function request(
    this: Dispatcher,
    options: Dispatcher.RequestOptions,
  ): Promise<Dispatcher.ResponseData>;
}
