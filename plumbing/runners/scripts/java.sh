#!/bin/sh
# mvn, mvnw, gradle and gradlew all end by starting java, with the user's arguments last. This adds to those.
. "${0%/*}/../wrapper.sh"

gil_java=java
case $0 in "$gil_folder"/jdk/*) gil_java=$gil_java_home/bin/java ;; esac
case " $* " in
  *" org.codehaus.plexus.classworlds.launcher.Launcher "* | *" org.apache.maven.wrapper.MavenWrapperMain "*) gil_tool=maven ;;
  *" org.gradle.wrapper.GradleWrapperMain "* | *" org.gradle.launcher.GradleMain "* | *" -jar "*/gradle-wrapper.jar\ * | \
    *" -jar "*/gradle-gradle-cli-main-*) gil_tool=gradle ;;
  *) gil_tool=other ;;
esac

gil_other() {
  [ "$gil_java" = java ] && gil_pass "$@"
  exec "$gil_java" "$@"
}

gil_gradle() {
  gil_begin gradle
  # A task that comes from the configuration cache would have none of the init script's listeners.
  gil_record "$gil_java" "$@" --init-script "$gil_folder/init.gradle" --continue "-Dgil.run=$gil_run" \
    -Dorg.gradle.configuration-cache=false -Dorg.gradle.unsafe.configuration-cache=false
  read -r gil_status <"$gil_run/status"
  # The init script makes this file if there is a test task to run.
  [ -e "$gil_run/events" ] || rm -r "$gil_run"
  exit "${gil_status:-1}"
}

gil_maven() {
  case " $* " in
    *" test "* | *" verify "* | *" package "* | *" install "* | *" integration-test "* | *":test "*) ;;
    *) gil_other "$@" ;;
  esac
  gil_begin surefire
  gil_goes_on=
  case " $* " in
    *" -ff "* | *" --fail-"* | *" -fae "* | *" -fn "*) ;;
    *) set -- "$@" --fail-at-end && gil_may_ignore_failures "$@" && gil_goes_on=1 ;;
  esac
  [ "$gil_goes_on" ] && set -- "$@" -Dmaven.test.failure.ignore=true

  if gil_has_none surefire.tests; then
    set -- "$@" -DskipTests
  elif gil_selected surefire.tests; then
    set -- "$@" -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false
    set -- "$@" -Dit.failIfNoSpecifiedTests=false -Dfailsafe.failIfNoSpecifiedTests=false
    case " $* " in *" -Dtest="*) ;; *) set -- "$@" "-Dtest=$gil_selection" ;; esac
    case " $* " in *" -Dit.test="*) ;; *) gil_selected failsafe.tests && set -- "$@" "-Dit.test=$gil_selection" ;; esac
  fi

  gil_tee "$gil_java" "$@" | gil_awk maven.awk -v "goes_on=$gil_goes_on" -v "failed=$gil_run/failed"
  gil_copy_reports
  [ -e "$gil_run/failed" ] && exit 1
  [ "$gil_goes_on" ] && gil_has_failed_report && exit 1
  gil_exit
}

# A module whose tests fail hides the results of all that depend on it, unless Maven ignores the failure. Then it falls
# to this script to fail. That is left alone if Maven would go on to publish, or if the project has its own say in it.
gil_may_ignore_failures() {
  case " $* $MAVEN_ARGS " in *" install "* | *" deploy "* | *failure.ignore*) return 1 ;; esac
  grep -qs '<module>' pom.xml && ! grep -rqs -e testFailureIgnore -e failure.ignore --include=pom.xml --include=*.config .
}

gil_has_failed_report() {
  find "$gil_run" -name '*.xml' -exec grep -lE '^ *<(failure|error)[ />]' {} + | grep -q .
}

# Copies the reports that this run wrote, before another overwrites them. Line N of `reports` is the path of N.xml.
gil_copy_reports() {
  find "$gil_root" -name node_modules -prune -o -type f -name 'TEST-*.xml' -newer "$gil_run/folder" -print |
    LC_ALL=C sort >"$gil_run/reports"
  gil_count=0
  while IFS= read -r gil_path; do
    gil_count=$((gil_count + 1))
    cp "$gil_path" "$gil_run/$gil_count.xml"
  done <"$gil_run/reports"
}

"gil_$gil_tool" "$@"
