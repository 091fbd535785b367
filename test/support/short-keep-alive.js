// The test server drops a connection that was idle for 2 s, and says nothing of it. `fetch` would keep one for 4 s, and
// the tests' own requests have no retry.
import { Agent, setGlobalDispatcher } from "undici";

setGlobalDispatcher(new Agent({ keepAliveTimeout: 1000 }));
