// The test server drops a connection that was idle for 2 s, and the tests' own requests have no retry. On a busy machine
// a timer can be late by more than that, so each of these requests gets a new connection.
import { Agent, setGlobalDispatcher } from "undici";

setGlobalDispatcher(new Agent({ pipelining: 0 }));
