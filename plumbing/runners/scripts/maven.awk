# Where gil had Maven go on past failed tests, this notes the failure in the file `failed`, and corrects the verdict.
goes_on && /ERROR.*(There (are test failures|was a timeout|was an error in the forked)|The forked VM terminated|Tests run: .*(Failures|Errors): [1-9][0-9]*,[^-]*Skipped: [0-9]+(\033.*)?$)/ {
  has_failed = 1
  printf "" >failed
}
has_failed { sub(/BUILD SUCCESS/, "BUILD FAILURE") }
{ print; fflush() }
