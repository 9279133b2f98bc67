import Rulec.Check.Index
import Rulec.Lemmas.Basic

/-! Running a rule through its index gives the outcome of `Rule.run`. -/

namespace Rulec

theorem Cell.allows_of_accepts {cell : Cell} {v} (h : cell.accepts v = true) (test : Test) :
    cell.allows test (test.passes v) = true := by
  cases cell with
  | oneOf values => exact List.any_eq_true.mpr ⟨v, of_decide_eq_true h, by simp⟩
  | bounds limits =>
    cases test with
    | among | letter => rfl
    | atMost limit =>
      cases v <;> try cases h
      refine List.all_eq_true.mpr fun (op, k) mem => ?_
      have := List.all_eq_true.mp h _ mem
      cases op <;> simp [Cmp.holds, Test.passes, Value.number] at this ⊢ <;> grind
  | startsWith starts =>
    cases test with
    | atMost | among => rfl
    | letter position last =>
      cases v <;> try cases h
      obtain ⟨start, mem, begins⟩ := List.any_eq_true.mp h
      obtain ⟨rest, same⟩ := List.isPrefixOf_iff_prefix.mp begins
      refine List.any_eq_true.mpr ⟨start, mem, (Option.all_eq_true ..).mpr fun c found => ?_⟩
      have := List.getElem?_append_left (l₂ := rest) (List.getElem?_eq_some_iff.mp found).1
      simp [Test.passes, ← same, this, found]
  | _ => rfl

theorem Index.matching_build (env : Env) (depth room : Nat) (plan : Plan) (rows : List Row) :
    (Index.build depth room plan rows).matching env = rows.filter (·.matches env) := by
  induction depth generalizing room plan rows with
  | zero => rfl
  | succ depth ih =>
    rw [Index.build]
    split
    · rfl
    rename_i column test _ _ _
    have keeps : (rows.filter (·.allows column test (test.passes (env column)))).filter (·.matches env)
        = rows.filter (·.matches env) := by
      rw [List.filter_filter]
      refine List.filter_congr fun row _ => Bool.and_eq_left_iff_imp.mpr fun fires =>
        (Option.all_eq_true ..).mpr fun cell found => ?_
      exact Cell.allows_of_accepts (List.all_eq_true.mp fires _ (mem_of_lookup found)) test
    rw [Index.matching, ih, ih, ← keeps]
    cases test.passes (env column) <;> rfl

theorem Indexed.run_eq (i : Indexed) (call : Call) : i.run call = i.rule.run call := by
  refine congrArg (i.rule.runWith · call) (funext fun env => funext fun item => ?_)
  cases item with
  | define => rfl
  | set s =>
    rw [Indexed.matching]
    split
    · rename_i set found
      have same := List.find?_some found
      rw [set.index.property, Index.matching_build, @of_decide_eq_true _ (_) same]; rfl
    · rfl

end Rulec
