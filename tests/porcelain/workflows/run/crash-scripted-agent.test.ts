import { sweep } from "../../../support/faults-sweep.ts";

sweep("scripted-agent", "killed before");
