from labeling.jobs.calls import Answer, Call, Deferrable
from labeling.review import audits
from labeling.review.serializers import AuditSerializer


@Deferrable
def accept_rest(call: Call, pk: int) -> Answer:
    call.progress("Finding the suggestions", 0)
    audit, findings = call.project.audits.get(pk=pk), audits.Findings(call.project)
    with audits.accepting_rest(audit, findings.of(audit), by=call.user, progress=call.progress):
        # The sample stands as it did, and reading the new decisions would keep writers waiting.
        shown = AuditSerializer(audit)
        shown.findings = findings
        return call.answer(shown.data)
