import { testSchedules } from "../faults/interference.js";
import { seeds } from "../faults/ordeal.js";
import { playSequence } from "../faults/sequences/play.js";
import { realServer } from "../support/servers.js";

testSchedules(seeds([1, 2, 3, 4]), { groupSize: 20, atOnce: 4 }, (seed) => playSequence(realServer(), seed));
