import { sweep } from "../../../support/faults-sweep.ts";

sweep("command", "failed and lost", "failed but kept");
