import Rulec.Check
import Rulec.Lemmas.Contract
import Rulec.Lemmas.Machine
import Rulec.Lemmas.Precedence
import Rulec.Lemmas.Refusal

/-! Takes an accepted certificate apart into the checks that it passed. -/

namespace Rulec.Certificate

variable {c : Certificate} {call : Call}

theorem passed (h : c.accepted = true) : ∃ (_ : Strings) (slots : Slots) (model : Model),
    c.checkRule = .ok (slots, model) ∧ c.lacksFoldEvidence = false ∧ c.checkReach c.runner = .ok ()
      ∧ (∀ ev ∈ c.machine, ∃ conditions, c.conditions = .ok conditions
        ∧ ev.check c.runner conditions slots model = .ok ()) ∧ c.checkContracts = .ok () := by
  rw [accepted, Bool.and_eq_true, Bool.not_eq_true'] at h
  cases ok : c.check with
  | error => simp [ok, Except.isOk, Except.toBool] at h
  | ok =>
    unfold check checkWith at ok; unpack ok
    obtain ⟨-, ⟨slots, model⟩, rule, reach, machine, contracts⟩ := ok
    exact ⟨c.strings, slots, model, rule, h.2, reach, fun ev mem => machine ev (Option.mem_toList.mpr mem), contracts⟩

theorem overrides_forward (h : c.accepted = true) {set ev} (mem : (set, ev) ∈ c.sets) :
    set.overridesForward = true := by
  cases ok : c.check with
  | error => simp [accepted, ok, Except.isOk, Except.toBool] at h
  | ok => unfold check checkWith at ok; unpack ok; exact ok.1 _ mem

theorem visit_checked (h : c.accepted = true) {visit} (mem : visit ∈ (c.rule.run call).visits) :
    visit.Checked c.allItems c.rule.scopedItems := by
  obtain ⟨_, _, _, rule, whole, -⟩ := passed h
  by_cases admitted : c.rule.admits call = true
  · exact (checkRule_sound rule whole admitted).visits visit mem
  · exact checkRule_refused rule admitted visit mem

theorem set_decides (h : c.accepted = true) {visit set} (mem : visit ∈ (c.rule.run call).visits)
    (item : visit.item = .set set) :
    ∃ ev, (set, ev) ∈ c.sets ∧ set.Decides ev (set.rows.filter (·.matches visit.env)) := by
  have checked := visit_checked h mem
  obtain ⟨ev, listed, decides⟩ := checked.decided set item
  rw [checked.rows, item] at decides
  exact ⟨ev, mem_sets.mpr listed, decides⟩

theorem one_winner (h : c.accepted = true) (decided : (c.rule.run call).Avoids c.undecidedPairs) {visit set}
    (mem : visit ∈ (c.rule.run call).visits) (item : visit.item = .set set) :
    ∃ winner, visit.rows.head? = some winner ∧ ∀ row, set.Wins visit.env row ↔ row = winner := by
  obtain ⟨ev, listed, decides⟩ := set_decides h mem item
  obtain ⟨winner, rest, matching⟩ := List.exists_cons_of_ne_nil decides.some
  have rows : visit.rows = winner :: rest := by rw [(visit_checked h mem).rows, item]; exact matching
  have wins := RowSet.wins_of_first matching fun other later =>
    (List.rel_of_pairwise_cons (matching ▸ decides.ranked) later).resolve_right fun pair =>
      decided _ (List.mem_flatMap.mpr ⟨_, listed, List.mem_map.mpr ⟨_, pair, rfl⟩⟩) visit mem set item
        winner (by simp [rows]) other (by simp [rows, later]) rfl
  exact ⟨winner, by rw [rows]; rfl, fun row => ⟨(·.unique (overrides_forward h listed) wins), (· ▸ wins)⟩⟩

theorem answer_checked (h : c.accepted = true) {answer} (answered : (c.rule.run call).result = .ok answer) :
    c.rule.finalScope.Holds answer ∧ (∀ o ∈ c.rule.outputs, o.Safe c.rule.finalScope answer)
      ∧ ∀ o ∈ c.rule.lists, o.Safe c.rule.finalScope answer := by
  obtain ⟨_, _, _, rule, whole, -⟩ := passed h
  have known := (checkRule_sound rule whole (Rule.admits_of_answer answered)).answer answer answered
  exact (checkRule_static rule).2 ▸ ⟨known.hold.scope, fun o mem => (known.outputs o mem).2, known.lists⟩

theorem refusal_listed (h : c.accepted = true) (admitted : c.rule.admits call = true) {refusal}
    (refused : (c.rule.run call).result = .error refusal) : c.rule.walk.Refuses (c.rule.elementEnvs call) refusal := by
  obtain ⟨_, _, _, rule, whole, -⟩ := passed h
  have armed : refusal ≠ .noArm := fun is => (checkRule_sound rule whole admitted).arms (is ▸ refused)
  rw [Rule.run_result admitted] at refused
  cases walked : c.rule.walk.values (c.rule.outerEnv call) (c.rule.elementEnvs call)
  all_goals rw [walked] at refused; cases refused
  exact Walk.refuses walked armed

theorem machine_keeps (h : c.accepted = true) {ev held answers s} (machine : c.machine = some ev)
    (admitted : ∀ d ∈ ev.machine.held, d.admits (held d.name) = true)
    (run : ev.machine.Run c.rule held ev.machine.initial answers s) :
    ev.Keeps c.rule held answers s := by
  obtain ⟨_, _, _, rule, whole, -, ok, -⟩ := passed h
  obtain ⟨_, conditions, ok⟩ := ok ev machine
  refine MachineEvidence.check_sound ok (conditions_sound conditions)
    (fun call env result => (checkRule_sound rule whole (Rule.admits_of_answer result)).answer env result)
      (fun d mem => ?_) admitted run
  rw [checkRule] at rule; unpack rule
  obtain ⟨_, inputs, -⟩ := rule
  exact ((checkInputs_static inputs).1 d (List.mem_append_left _ mem)).1

end Rulec.Certificate
