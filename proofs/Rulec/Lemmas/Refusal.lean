import Rulec.Spec.Claims

/-! A walk that has an arm for each verdict refuses a list only for a reason in `Walk.Refuses`. -/

namespace Rulec

variable {f : Fold} {env : Env} {elements : List Env} {refusal : Refusal}

/-- `seen` are the elements that the fold has already passed. -/
theorem Fold.loop_refuses {taken kept} (seen : List Env) (refused : f.loop env taken kept elements = .error refusal)
    (armed : refusal ≠ .noArm) (going : ∀ element ∈ seen, (Walk.fold f).stopsAt element = false)
    (took : taken.isSome = true → ∃ first ∈ seen, ∃ unique, f.Takes first unique) :
    (Walk.fold f).Refuses (seen ++ elements) refusal := by
  induction elements generalizing taken kept seen with
  | nil => cases refused
  | cons element rest ih =>
    have onward {now kept} (refused : f.loop env now kept rest = .error refusal)
        (goes : (Walk.fold f).stopsAt element = false) (takes : now = taken ∨ ∃ unique, f.Takes element unique) :
        (Walk.fold f).Refuses (seen ++ element :: rest) refusal := by
      rw [List.append_cons]
      refine ih _ refused (List.forall_mem_append.mpr ⟨going, List.forall_mem_singleton.mpr goes⟩) fun some => ?_
      rcases takes with rfl | takes
      · exact (took some).imp fun _ h => ⟨List.mem_append_left _ h.1, h.2⟩
      · exact ⟨element, by simp, takes⟩
    rcases found : f.arms.lookup (element f.column) with _ | _ | _ | e | ⟨unique, e⟩ | ⟨e, key⟩
    all_goals simp only [Fold.loop, found, reduceCtorEq] at refused
    · cases refused; contradiction
    · exact onward refused (by simp [Walk.stopsAt, found]) (.inl rfl)
    · split at refused
      · rename_i twice
        obtain ⟨rfl, some⟩ := Bool.and_eq_true_iff.mp twice
        cases refused
        exact .takenTwice seen element rest rfl going (took some) ⟨e, found⟩
      · exact onward refused (by simp [Walk.stopsAt, found]) (.inr ⟨unique, e, found⟩)
    · exact onward refused (by simp [Walk.stopsAt, found]) (.inl rfl)

theorem Walk.refuses {w : Walk} (refused : w.values env elements = .error refusal) (armed : refusal ≠ .noArm) :
    w.Refuses elements refusal := by
  cases w <;> rw [Walk.values] at refused <;> split at refused <;> try contradiction
  next all fails =>
    cases refused
    obtain ⟨t, mem, fails⟩ := List.all_eq_false.mp (Bool.not_eq_true _ ▸ fails)
    by_cases outside : t.value elements < t.low ∨ t.high < t.value elements
    · exact .totalOutOfRange t mem outside
    · simp only [not_or, Rat.not_lt] at outside
      simp only [Tally.admits, outside, decide_true, Bool.true_and, Bool.or_eq_true, not_or, decide_eq_true_eq] at fails
      exact .listTooLong t mem (by simpa [Option.isSome_iff_ne_none] using fails.1) (Rat.not_le.mp fails.2)
  next f _ =>
    cases loop : f.loop env none none elements <;> rw [loop] at refused <;> cases refused
    exact Fold.loop_refuses [] loop armed (by simp) (by simp)

end Rulec
