import Rulec.Check.Condition
import Rulec.Lemmas.Rule

/-! A call that a `constraint` step refuses breaks one of the certificate's conditions, in its model. -/

namespace Rulec

def Condition.Broken (c : Condition) (P : Assignment → Prop) : Prop := ∃ σ, c.model.Holds σ ∧ P σ ∧ c.broken.Holds σ

variable [Strings] {conditions : List Condition}

theorem conditionsAlong_sound {slots m env P items} (state : State slots m env P)
    (ok : conditionsAlong slots m items = .ok conditions) (met : ∀ c ∈ conditions, ¬c.Broken P) :
    (runItems (items.map (·.1)) env).2.any Visit.refuses = false := by
  induction items generalizing slots m env conditions with
  | nil => rfl
  | cons entry rest ih =>
    obtain ⟨item, ev⟩ := entry
    rw [conditionsAlong] at ok
    split at ok <;> rename_i free
    · exact runItems_passes fun entry mem => by simpa using List.all_eq_true.mp free entry mem
    unpack ok
    obtain ⟨⟨bound, model⟩, first, reads, later, ok, rfl⟩ := ok
    have next := (Item.check_sound state first).1
    have passes : Visit.refuses ⟨item, env, item.matching env⟩ = false := Bool.eq_false_iff.mpr fun refuses => by
      rw [Visit.refuses_eq, Bool.and_eq_true, decide_eq_true_eq] at refuses
      obtain ⟨σ, holds, known, coded⟩ := next.sat.witness
      rw [if_pos refuses.1] at met
      exact met _ (.head _) ⟨σ, holds, known,
        (Slots.box_holds next.hold coded (reads refuses.1)).mpr (by simpa [Cell.accepts] using refuses.2)⟩
    exact Bool.or_eq_false_iff.mpr ⟨passes,
      ih (Item.assume_sound first next passes) ok fun c mem => met c (by split <;> simp [mem])⟩

/-- A call in bounds that breaks none of the conditions is admitted. -/
def Rule.AdmitsBy (rule : Rule) (conditions : List Condition) : Prop :=
  ∀ call, rule.inBounds call = true → (∀ c ∈ conditions, ¬c.Broken (InputsCoded rule.inputs call.inputs)) →
    rule.admits call = true

theorem Certificate.conditions_sound {c : Certificate} (ok : c.conditions = .ok conditions) :
    c.rule.AdmitsBy conditions := by
  rw [Certificate.conditions] at ok; unpack ok
  obtain ⟨_, inputs, ok⟩ := ok
  exact fun call inBounds met =>
    Rule.admits_iff.mpr ⟨inBounds, conditionsAlong_sound (checkInputs_sound inputs inBounds) ok met⟩

end Rulec
