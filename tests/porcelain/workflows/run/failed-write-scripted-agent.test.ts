import { sweep } from "../../../support/faults-sweep.ts";

sweep("scripted-agent", "failed and lost", "failed but kept");
