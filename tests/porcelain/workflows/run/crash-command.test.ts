import { sweep } from "../../../support/faults-sweep.ts";

sweep("command", "killed before");
