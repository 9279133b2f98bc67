import Rulec.Check
import Rulec.Lemmas.Contract
import Rulec.Lemmas.Machine

/-! Takes an accepted certificate apart into the checks that it passed. -/

namespace Rulec.Certificate

variable {c : Certificate} {call : Call}

theorem passed (h : c.accepted = true) : ∃ (_ : Strings) (slots : Slots) (model : Model),
    c.checkRule = .ok (slots, model) ∧ c.walk.allocates = false ∧ c.checkReach c.runner = .ok ()
      ∧ (∀ ev ∈ c.machine, ev.check c.runner slots model = .ok ()) ∧ c.checkContracts = .ok () := by
  rw [accepted, Bool.and_eq_true, Bool.not_eq_true'] at h
  cases ok : c.check with
  | error => simp [ok, Except.isOk, Except.toBool] at h
  | ok =>
    unfold check checkWith at ok; unpack ok
    obtain ⟨⟨slots, model⟩, rule, reach, machine, contracts⟩ := ok
    exact ⟨c.strings, slots, model, rule, h.2, reach, fun ev mem => machine ev (Option.mem_toList.mpr mem), contracts⟩

theorem visit_checked (h : c.accepted = true) {visit} (mem : visit ∈ (c.rule.run call).visits) :
    visit.Checked c.allSteps c.rule.scopedSteps := by
  obtain ⟨_, _, _, rule, plain, -⟩ := passed h
  by_cases admitted : c.rule.admits call = true
  · exact (checkRule_sound rule plain admitted).visits visit mem
  · rw [Rule.run_refused admitted] at mem; cases mem

theorem set_decides (h : c.accepted = true) {visit set} (mem : visit ∈ (c.rule.run call).visits)
    (step : visit.step = .set set) :
    ∃ ev, (set, ev) ∈ c.sets ∧ set.Decides ev (set.rows.filter (·.matches visit.env)) := by
  have checked := visit_checked h mem
  obtain ⟨ev, listed, decides⟩ := checked.decided set step
  rw [checked.rows, step] at decides
  exact ⟨ev, mem_sets.mpr listed, decides⟩

theorem machine_keeps (h : c.accepted = true) {ev held answers s} (machine : c.machine = some ev)
    (admitted : ∀ d ∈ ev.machine.held, d.admits (held d.name) = true)
    (run : ev.machine.Run c.rule held ev.machine.initial answers s) :
    ev.Keeps c.rule held answers s := by
  obtain ⟨_, _, _, rule, plain, -, ok, -⟩ := passed h
  refine MachineEvidence.check_sound (ok ev machine)
    (fun call env result => (checkRule_sound rule plain (Rule.admits_of_answer result)).answer env result)
      (fun d mem => ?_) admitted run
  rw [checkRule] at rule; unpack rule
  obtain ⟨_, inputs, -⟩ := rule
  exact ((checkInputs_static inputs).1 d (List.mem_append_left _ mem)).1

end Rulec.Certificate
