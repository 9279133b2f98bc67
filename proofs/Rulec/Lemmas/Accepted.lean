import Rulec.Check
import Rulec.Lemmas.Contract
import Rulec.Lemmas.Machine
import Rulec.Lemmas.Precedence

/-! Takes an accepted certificate apart into the checks that it passed. -/

namespace Rulec.Certificate

variable {c : Certificate} {call : Call}

theorem passed (h : c.accepted = true) : ∃ (_ : Strings) (ctx : Context),
    c.checkRule = .ok ctx ∧ c.lacksFoldEvidence = false ∧ c.checkReach c.runner = .ok ()
      ∧ (∀ ev ∈ c.machine, ∃ conditions, c.conditions = .ok conditions
        ∧ ev.check c.runner conditions ctx.slots ctx.model = .ok ()) ∧ c.checkContracts = .ok () := by
  rw [accepted, Bool.and_eq_true, Bool.not_eq_true'] at h
  cases ok : c.check with
  | error => simp [ok, Except.isOk, Except.toBool] at h
  | ok =>
    unfold check checkWith at ok; unpack ok
    obtain ⟨-, ctx, rule, reach, machine, contracts⟩ := ok
    exact ⟨c.strings, ctx, rule, h.2, reach, fun ev mem => machine ev (Option.mem_toList.mpr mem), contracts⟩

theorem overrides_forward (h : c.accepted = true) {set ev} (mem : (set, ev) ∈ c.sets) :
    set.overridesForward = true := by
  cases ok : c.check with
  | error => simp [accepted, ok, Except.isOk, Except.toBool] at h
  | ok => unfold check checkWith at ok; unpack ok; exact ok.1 _ mem

theorem outcome_checked (h : c.accepted = true) (call : Call) : (c.rule.run call).Checked c c.rule.scopedStages :=
  have ⟨_, _, rule, whole, _⟩ := passed h
  (checkRule_sound rule whole call).1

theorem visit_decides (h : c.accepted = true) {visit} (mem : visit ∈ (c.rule.run call).visits) (set : RowSet)
    (item : visit.item = .set set) :
    ∃ ev, (set, ev) ∈ c.sets ∧ set.Decides ev visit.rows := by
  obtain ⟨_, listed, checked⟩ := (outcome_checked h call).visits visit mem
  exact ⟨_, mem_sets (item ▸ Rule.scopedItems_subset listed), item ▸ checked.decided set item⟩

theorem visit_rows (h : c.accepted = true) {visit set} (mem : visit ∈ (c.rule.run call).visits)
    (item : visit.item = .set set) : visit.rows = set.rows.filter (·.matches visit.env) := by
  obtain ⟨_, -, checked⟩ := (outcome_checked h call).visits visit mem
  rw [checked.rows, item]; rfl

theorem set_decides (h : c.accepted = true) {visit set} (mem : visit ∈ (c.rule.run call).visits)
    (item : visit.item = .set set) :
    ∃ ev, (set, ev) ∈ c.sets ∧ set.Decides ev (set.rows.filter (·.matches visit.env)) :=
  visit_rows h mem item ▸ visit_decides h mem set item

theorem one_winner (h : c.accepted = true) (decided : (c.rule.run call).Avoids c.undecidedPairs) {visit set}
    (mem : visit ∈ (c.rule.run call).visits) (item : visit.item = .set set) :
    ∃ winner, visit.rows.head? = some winner ∧ ∀ row, set.Wins visit.env row ↔ row = winner := by
  obtain ⟨ev, listed, decides⟩ := set_decides h mem item
  obtain ⟨winner, rest, matching⟩ := List.exists_cons_of_ne_nil decides.some
  have rows : visit.rows = winner :: rest := (visit_rows h mem item).trans matching
  have wins := RowSet.wins_of_first matching fun other later =>
    (List.rel_of_pairwise_cons (matching ▸ decides.ranked) later).resolve_right fun pair =>
      decided _ (List.mem_flatMap.mpr ⟨_, listed, List.mem_map.mpr ⟨_, pair, rfl⟩⟩) visit mem set item
        winner (by simp [rows]) other (by simp [rows, later]) rfl
  exact ⟨winner, by rw [rows]; rfl, fun row => ⟨(·.unique (overrides_forward h listed) wins), (· ▸ wins)⟩⟩

theorem answer_checked (h : c.accepted = true) {answer} (answered : (c.rule.run call).final = .ok answer) :
    c.rule.finalScopes.outer.Holds answer.env ∧ (∀ o ∈ c.rule.outputs, o.Safe c.rule.finalScopes.outer answer.env)
      ∧ (∀ o ∈ c.rule.listOutputs, o.Safe c.rule.finalScopes.outer answer.env)
      ∧ ∀ o ∈ c.rule.eachOutputs, ∀ element ∈ answer.lists o.1, o.2.Safe (c.rule.finalScopes.lists o.1) element := by
  obtain ⟨_, _, rule, whole, -⟩ := passed h
  obtain ⟨known, each, -⟩ := (checkRule_sound rule whole call).2 answer answered
  rw [← (checkRule_static rule).2.1]
  exact ⟨known.hold.scope, fun o mem => (known.outputs o mem).2, known.lists, each⟩

theorem spread_checked (h : c.accepted = true) {answer} (answered : (c.rule.run call).final = .ok answer) {p s}
    (pass : .pass p ∈ c.rule.stages) (mem : s ∈ p.spreads) :
    (s.asTotal p.over).Relates (answer.env s.total) ((answer.lists p.over).map (· s.name)) := by
  obtain ⟨_, _, rule, whole, -⟩ := passed h
  refine (((checkRule_sound rule whole call).2 answer answered).sums (s.asTotal p.over) ?_).relates
  rw [(checkRule_static rule).2.2]
  exact List.mem_flatMap.mpr ⟨_, pass, List.mem_append_left _ (List.mem_map_of_mem mem)⟩

theorem machine_keeps (h : c.accepted = true) {ev held answers s} (machine : c.machine = some ev)
    (admitted : ∀ d ∈ ev.machine.held, d.admits (held d.name) = true)
    (run : ev.machine.Run c.rule held ev.machine.initial answers s) :
    ev.Keeps c.rule held answers s := by
  obtain ⟨_, _, rule, whole, -, ok, -⟩ := passed h
  obtain ⟨_, conditions, ok⟩ := ok ev machine
  obtain ⟨_, inputs⟩ := checkRule_inputs rule
  refine MachineEvidence.check_sound ok (conditions_sound conditions whole) (fun call env result => ?_)
    (fun d mem => ((checkInputs_static inputs).1 d (List.mem_append_left _ mem)).1) admitted run
  obtain ⟨values, final, rfl⟩ := Outcome.result_ok.mp result
  exact ((checkRule_sound rule whole call).2 values final).answer

end Rulec.Certificate
