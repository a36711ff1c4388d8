/** pytest and unittest. Python imports `sitecustomize` as it starts, and that waits for either to be imported. */
import type { Adapter } from "./adapter.ts";
import { plugInAdapter } from "./events.ts";
import interpreter from "./scripts/interpreter.sh" with { type: "text" };
import pytestPlugIn from "./scripts/gil_pytest.py" with { type: "text" };
import run from "./scripts/gil_run.py" with { type: "text" };
import unittestPlugIn from "./scripts/gil_unittest.py" with { type: "text" };
import siteCustomize from "./scripts/sitecustomize.py" with { type: "text" };

const shared = { "python/sitecustomize.py": siteCustomize, "python/gil_run.py": run };
const COMMANDS = ["python", "python3", "pytest", "coverage", "uv", "poetry"];
const wrappers = Object.fromEntries(COMMANDS.map((name) => [name, interpreter]));

export const pytest: Adapter = plugInAdapter("pytest", {
  scripts: { ...shared, "python/gil_pytest.py": pytestPlugIn },
  wrappers,
});

export const unittest: Adapter = plugInAdapter("unittest", {
  scripts: { ...shared, "python/gil_unittest.py": unittestPlugIn },
  wrappers,
});
