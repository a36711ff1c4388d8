import { sweep } from "../../../support/faults-sweep.ts";

sweep("command-dag", "failed and lost");
sweep("command-dag", "failed but kept");
