import { sweep } from "../../../support/faults-sweep.ts";

sweep("scripted-agent", "failed and lost");
sweep("scripted-agent", "failed but kept");
