import { sweep } from "../../../support/faults-sweep.ts";

sweep("command", "failed and lost");
sweep("command", "failed but kept");
