import { sweep } from "../../../support/faults-sweep.ts";

sweep("command-dag", "failed and lost", "failed but kept");
