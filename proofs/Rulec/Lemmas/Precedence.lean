import Rulec.Check.RowSet

/-! Precedence has no cycle, so at most one row beats all others that match. -/

namespace Rulec.RowSet

variable {set : RowSet} {a b : Row} {env : Env}

/-- The position of the row's table in the order tried. -/
def position (set : RowSet) (row : Row) : Nat := (set.rows.map (·.table)).eraseReps.idxOf row.table

theorem Beats.earlier (forward : set.overridesForward = true) (beats : set.Beats a b) (mem : a ∈ set.rows) :
    set.position a < set.position b ∨ (set.position a = set.position b ∧ a.number < b.number) := by
  induction beats with
  | directly outranks =>
    simp only [overridesForward, List.all_eq_true, decide_eq_true_eq] at forward
    simp only [Row.outranks, Bool.or_eq_true, Bool.and_eq_true, decide_eq_true_eq] at outranks
    rcases outranks with (⟨⟨-, table⟩, above⟩ | overrides) | overrides
    · exact .inr ⟨by rw [position, position, table], above⟩
    all_goals exact .inl (forward _ mem _ overrides)
  | through middle _ _ first second => have := first mem; have := second middle; omega

theorem acyclic (forward : set.overridesForward = true) (mem : a ∈ set.rows) : ¬set.Beats a a :=
  fun beats => by have := beats.earlier forward mem; omega

theorem Wins.unique (forward : set.overridesForward = true) (one : set.Wins env a) (other : set.Wins env b) : a = b :=
  Classical.byContradiction fun differ => acyclic forward one.1
    (.through other.1 (one.2.2 b other.1 other.2.1 (Ne.symm differ)) (other.2.2 a one.1 one.2.1 differ))

theorem wins_of_first {rest} (matching : set.rows.filter (·.matches env) = a :: rest)
    (beats : ∀ b ∈ rest, set.Beats a b) : set.Wins env a := by
  have listed (row : Row) : row ∈ set.rows ∧ row.matches env = true ↔ row = a ∨ row ∈ rest := by
    rw [← List.mem_cons, ← matching, List.mem_filter]
  have ⟨mem, fits⟩ := (listed a).mpr (.inl rfl)
  exact ⟨mem, fits, fun b mem fits other => beats b (((listed b).mp ⟨mem, fits⟩).resolve_left other)⟩

end Rulec.RowSet
