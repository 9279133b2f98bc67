import Rulec.Check.Condition
import Rulec.Lemmas.Rule

/-! A call without elements is answered unless it breaks one of the certificate's conditions, in its model. -/

namespace Rulec

def Condition.Broken (c : Condition) (P : Assignment → Prop) : Prop := ∃ σ, c.model.Holds σ ∧ P σ ∧ c.broken.Holds σ

variable {values : Values} {rule : Rule}

theorem Pass.run_empty {p : Pass} (takes : p.takesEmpty = true) (empty : ∀ list, values.lists list = []) :
    ∃ next, (p.run rule Item.matching values).final = .ok next ∧ ∀ list, next.lists list = [] := by
  have runs : p.runs rule values = [] := by simp [Pass.runs, Pass.runEach, Rule.elements, empty]
  simp only [takesEmpty, Bool.and_eq_true, List.isEmpty_iff, List.all_eq_true] at takes
  refine ⟨_, Pass.run_ok.mpr ⟨by simp [takes.1], by simp [runs], fun r mem => ?_, rfl⟩, fun list => ?_⟩
  · have takes := takes.2 r mem
    cases r <;> simp_all only [Reduction.refusal, Reduction.result, List.map_nil, List.isEmpty_nil, if_true]
  · simp only [Pass.leaves, extend_one, runs, List.map_nil, empty, ite_self]

variable [Strings] {c : Certificate} {ctx : Context} {conditions : List Condition} {P : Assignment → Prop}

theorem Certificate.conditionAt_sound {item} (ok : c.conditionAt ctx (.once item) = .ok conditions)
    (tracks : ctx.Tracks c.rule values P) (met : ∀ k ∈ conditions, ¬k.Broken P) :
    Visit.refuses ⟨item, values.env, item.matching values.env⟩ = false := Bool.eq_false_iff.mpr fun refuses => by
  rw [Visit.refuses_eq, Bool.and_eq_true, decide_eq_true_eq] at refuses
  rw [conditionAt, if_pos refuses.1] at ok; unpack ok
  obtain ⟨known, lemmas, ⟨bound, model⟩, checked, reads, rfl⟩ := ok
  have next :=
    (Item.check_sound tracks.holds.state (Context.checkLemmas_sound lemmas tracks.holds tracks.sums) checked).1
  obtain ⟨σ, holds, known, coded⟩ := next.sat.witness
  exact met _ (.head _) ⟨σ, holds, known,
    (Slots.box_holds next.hold coded reads).mpr (by simpa [Cell.accepts] using refuses.2)⟩

omit [Strings] in
theorem Stage.run_empty {stage : Stage} (mem : stage ∈ rule.stages) (takes : rule.passes.all Pass.takesEmpty = true)
    (empty : ∀ list, values.lists list = [])
    (passes : ∀ item, stage = .once item → Visit.refuses ⟨item, values.env, item.matching values.env⟩ = false) :
    ∃ next, (stage.run rule Item.matching values).final = .ok next ∧ ∀ list, next.lists list = [] := by
  cases stage with
  | once item => exact ⟨_, Stage.once_ok.mpr ⟨passes item rfl, rfl⟩, empty⟩
  | pass p => exact Pass.run_empty (List.all_eq_true.mp takes p (List.mem_filterMap.mpr ⟨_, mem, rfl⟩)) empty

omit [Strings] in
theorem Rule.run_unconditional {stages} (known : stages ⊆ rule.stages) (takes : rule.passes.all Pass.takesEmpty = true)
    (empty : ∀ list, values.lists list = []) (free : stages.all (!·.isCondition) = true) :
    ∃ next, (rule.runStages Item.matching stages values).final = .ok next := by
  induction stages generalizing values with
  | nil => exact ⟨_, rfl⟩
  | cons stage rest ih =>
    rw [List.cons_subset] at known
    rw [List.all_cons, Bool.and_eq_true, Bool.not_eq_true'] at free
    obtain ⟨middle, ran, empty⟩ := Stage.run_empty known.1 takes empty
      (by rintro item rfl; rw [Visit.refuses_eq, show item.isCondition = false from free.1]; rfl)
    exact (ih known.2 empty free.2).imp fun _ later => Rule.runStages_ok.mpr ⟨middle, ran, later⟩

theorem Certificate.conditionsAlong_sound {stages} (ok : c.conditionsAlong ctx stages = .ok conditions)
    (whole : c.lacksFoldEvidence = false) (known : stages ⊆ c.rule.stages) (tracks : ctx.Tracks c.rule values P)
    (takes : c.rule.passes.all Pass.takesEmpty = true) (empty : ∀ list, values.lists list = [])
    (met : ∀ k ∈ conditions, ¬k.Broken P) :
    ∃ next, (c.rule.runStages Item.matching stages values).final = .ok next := by
  induction stages generalizing ctx values conditions with
  | nil => exact ⟨_, rfl⟩
  | cons stage rest ih =>
    rw [conditionsAlong] at ok
    split at ok <;> rename_i free
    · exact Rule.run_unconditional known takes empty free
    unpack ok
    obtain ⟨first, here, _, checked, later, ok, rfl⟩ := ok
    rw [List.cons_subset] at known
    rw [List.forall_mem_append] at met
    obtain ⟨middle, ran, empty⟩ := Stage.run_empty known.1 takes empty
      (by rintro item rfl; exact conditionAt_sound here tracks met.1)
    exact (ih ok known.2 ((checkStage_sound checked whole known.1 tracks).2 _ ran) empty met.2).imp
      fun _ later => Rule.runStages_ok.mpr ⟨middle, ran, later⟩

/-- If each pass takes an empty list, a call without elements that breaks none of the conditions is answered. -/
def Rule.AnswersBy (rule : Rule) (conditions : List Condition) : Prop :=
  ∀ inputs, rule.inBounds { inputs } = true → rule.passes.all Pass.takesEmpty = true →
    (∀ c ∈ conditions, ¬c.Broken (InputsCoded rule.inputs inputs)) → ∃ answer, (rule.run { inputs }).result = .ok answer

theorem Certificate.conditions_sound (ok : c.conditions = .ok conditions) (whole : c.lacksFoldEvidence = false) :
    c.rule.AnswersBy conditions := fun inputs inBounds takes met => by
  rw [Certificate.conditions] at ok; unpack ok
  obtain ⟨_, start, ok⟩ := ok
  obtain ⟨values, ran⟩ :=
    conditionsAlong_sound ok whole (fun _ => id) (start_sound start inBounds) takes (fun _ => rfl) met
  exact ⟨_, Outcome.result_ok.mpr ⟨values, Rule.run_eq inBounds ▸ ran, rfl⟩⟩

end Rulec
