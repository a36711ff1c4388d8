import { sweep } from "../../../support/faults-sweep.ts";

sweep("command-dag", "killed before");
