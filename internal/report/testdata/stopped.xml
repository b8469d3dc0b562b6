<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sums" tests="19" failures="0" errors="5" skipped="6" time="3.000">
  <testsuite name="sums gate" tests="7" failures="0" errors="2" skipped="3" time="0.000">
    <testcase classname="sums.gate" name="verdict" time="0.000">
      <error message="INCONCLUSIVE: 3 errors; 3 of 12 executions missing; skipped max_flips, max_disagreements, must_answer">INCONCLUSIVE: 3 errors; 3 of 12 executions missing; skipped max_flips, max_disagreements, must_answer&#xA;&#xA;Stopped: the endpoint answered 401; check the key in API_KEY&#xA;&#xA;run r1: 6 correct, 3 errors, 3 missing</error>
    </testcase>
    <testcase classname="sums.gate" name="max_wrong" time="0.000">
      <system-out>0 wrong, limit 0</system-out>
    </testcase>
    <testcase classname="sums.gate" name="max_flips" time="0.000">
      <skipped message="each case runs once">each case runs once</skipped>
    </testcase>
    <testcase classname="sums.gate" name="max_disagreements" time="0.000">
      <skipped message="one replica">one replica</skipped>
    </testcase>
    <testcase classname="sums.gate" name="max_errors" time="0.000">
      <error message="3 errors, limit 0">3 errors, limit 0</error>
    </testcase>
    <testcase classname="sums.gate" name="min_correct" time="0.000">
      <system-out>6 correct, minimum 1</system-out>
    </testcase>
    <testcase classname="sums.gate" name="must_answer" time="0.000">
      <skipped message="no case is marked must: answer">no case is marked must: answer</skipped>
    </testcase>
  </testsuite>
  <testsuite name="sums cases" tests="12" failures="0" errors="3" skipped="3" time="3.000">
    <testcase classname="sums.small" name="sum-0" time="0.005"></testcase>
    <testcase classname="sums.small" name="sum-1" time="0.006"></testcase>
    <testcase classname="sums.small" name="sum-2" time="0.007">
      <error message="error: unreadable: two answers [small]">error: unreadable: two answers [small]&#xA;&#xA;input:&#xA;What is 2 + 1?&#xA;&#xA;reply:&#xA;3 or 4</error>
    </testcase>
    <testcase classname="sums.small" name="sum-3" time="0.008"></testcase>
    <testcase classname="sums.small" name="sum-4" time="0.005"></testcase>
    <testcase classname="sums.small" name="sum-5" time="0.006">
      <error message="error: transport: HTTP 500 [small]">error: transport: HTTP 500 [small]&#xA;&#xA;input:&#xA;What is 5 + 1?</error>
    </testcase>
    <testcase classname="sums.large" name="sum-6" time="0.007">
      <error message="error: transport: HTTP 500 [large]">error: transport: HTTP 500 [large]&#xA;&#xA;input:&#xA;What is 6 + 1?</error>
    </testcase>
    <testcase classname="sums.large" name="sum-7" time="0.008"></testcase>
    <testcase classname="sums.large" name="sum-8" time="0.005"></testcase>
    <testcase classname="sums.large" name="sum-9" time="0.000">
      <skipped message="1 missing">1 missing</skipped>
    </testcase>
    <testcase classname="sums.large" name="sum-10" time="0.000">
      <skipped message="1 missing">1 missing</skipped>
    </testcase>
    <testcase classname="sums.large" name="sum-11" time="0.000">
      <skipped message="1 missing">1 missing</skipped>
    </testcase>
  </testsuite>
</testsuites>
