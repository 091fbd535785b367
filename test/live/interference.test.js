import { play, scheduleOf, testSchedules } from "../faults/interference.js";
import { seeds } from "../faults/ordeal.js";
import { realServer } from "../support/servers.js";

testSchedules(seeds([1, 2, 3, 4]), { groupSize: 20, atOnce: 4 }, (seed) => play(realServer(), scheduleOf(seed)));
