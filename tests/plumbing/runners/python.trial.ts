import { trial } from "./trial.ts";

Deno.test("pytest with workers and retries", async () => {
  await using t = await trial({
    "test_broken.py": "import absent\n",
    "test_a.py": `
import os, pathlib, pytest
def test_right(): pass
def test_wrong(): assert 1 == 2
def test_crash(): os._exit(0)
@pytest.mark.flaky(reruns=1)
def test_retried():
    seen = os.path.exists("/tmp/tried")
    pathlib.Path("/tmp/tried").touch()
    assert seen
`,
  }, (p) => p.sh(`cp -a '${Deno.env.get("GIL_TEST_PYTHON") ?? `${Deno.env.get("GIL_TEST_RUNNERS")}/python`}' .venv`));
  const all = await t.run(".venv/bin/python -m pytest -n 2");
  all.expect({
    "test_a.py::test_right": "passed",
    "test_a.py::test_wrong": "assertion",
    "test_a.py::test_crash": "error",
    "test_a.py::test_retried": "passed",
    "test_broken.py": "load",
  });
  const some = await t.run("python -m pytest -n 2", { only: [all.test("test_a.py::test_retried")] });
  some.expect({ "test_a.py::test_retried": "passed" });
});
