import Rulec.Check.Output
import Rulec.Lemmas.Expr

/-! A checked output is safe, and the variable of a rounded one has the code of its value. -/

namespace Rulec

variable {slots : Slots} {env : Env} {σ : Assignment} {m m' : Model} {P : Assignment → Prop}

theorem Output.typed {o : Output} (ok : o.check slots m = .ok m') : o.wellTyped slots.scope = true := by
  rw [Output.check] at ok; unpack ok; exact ok.2.1

theorem Output.rounds {o : Output} {scope : Scope} {mode grid} (typed : o.wellTyped scope = true) (h : scope.Holds env)
    (rounding : o.rounding = some (mode, grid)) :
    (scope o.source).isSome = true ∧ o.type.admits (env o.source) = true ∧ o.type.kind.ordered = true ∧ 0 < grid
      ∧ (scope.get o.source).type.kind.ordered = true := by
  simp only [wellTyped, rounding, Bool.and_eq_true, Option.any_eq_true, decide_eq_true_eq] at typed
  obtain ⟨⟨s, found, defines⟩, ⟨numeric, pos⟩, -⟩ := typed
  have ordered := Kind.ordered_of_numeric numeric
  refine ⟨by simp [found], Ty.admits_of_defines defines (h _ _ found).1.1, ordered, pos, ?_⟩
  rw [Scope.get, found]
  exact (Ty.kind_of_defines defines).elim (· ▸ ordered) (·.1)

theorem Output.value_plain {o : Output} (plain : o.rounding = none) : o.value env = env o.source := by
  simp [value, plain]

theorem Output.value_absent {o : Output} (absent : env o.source = .absent) :
    o.value env = .absent := by simp [value, absent]

theorem Output.value_present {o : Output} {mode grid} (typed : o.wellTyped slots.scope = true) (hold : slots.Hold env)
    (rounding : o.rounding = some (mode, grid)) (present : env o.source ≠ .absent) :
    o.value env = .num (mode.round (env o.source).number grid) ∧ (o.slot slots grid).Holds (o.value env) := by
  obtain ⟨bound, admits, ordered, pos, -⟩ := Output.rounds typed hold.scope rounding
  have is := Ty.eq_num admits ordered present
  have value : o.value env = .num (mode.round (env o.source).number grid) := by rw [Output.value, rounding, is]; rfl
  rw [value]
  exact ⟨rfl, Static.holds_num ordered (((hold.get bound).static.2 _ is).round mode pos (.den grid)), pos, _, rfl⟩

theorem Output.safe {o : Output} (ok : o.check slots m = .ok m') (hold : slots.Hold env) : o.Safe slots.scope env := by
  rw [Output.check] at ok; unpack ok
  obtain ⟨-, typed, ok⟩ := ok
  refine ⟨?_, fun mode grid rounding present => ?_⟩
  · obtain ⟨s, found, defines⟩ := (Option.any_eq_true ..).mp (Bool.and_eq_true_iff.mp typed).1
    have admits := Ty.admits_of_defines defines (hold.scope _ _ found).1.1
    unfold Output.value
    split
    · rename_i is; rw [is] at admits; exact admits
    · exact admits
  · simp only [rounding] at ok; unpack ok
    obtain ⟨value, holds⟩ := Output.value_present typed hold rounding present
    have fits := List.all_eq_true.mp (List.all_eq_true.mp ok.1.1 _ (Expr.self_mem_parts _))
    have operand := (hold.scope.get (Output.rounds typed hold.scope rounding).1).1
    refine ⟨_, value, (holds.static.2 _ value).fits ?_, Expr.fitTogether (b := ⟨grid, grid, grid.den⟩) operand.2
      (by rintro q ⟨⟩; exact Extent.holds_point (.den _)) (fits _ (.tail _ (.head _)))⟩
    simpa only [Expr.extent, Slots.scope_get, Output.slot] using fits _ (.head _)

theorem ListOutput.typed {o : ListOutput} (ok : o.check slots = .ok ()) : o.wellTyped slots.scope = true := by
  rw [ListOutput.check] at ok; unpack ok; exact ok.2.1

theorem ListOutput.safe {o : ListOutput} (ok : o.check slots = .ok ()) (hold : slots.Hold env) :
    o.Safe slots.scope env := by
  rw [ListOutput.check] at ok; unpack ok
  obtain ⟨-, typed, ok⟩ := ok
  intro v mem
  obtain ⟨mem, present⟩ := List.mem_filter.mp mem
  obtain ⟨x, item, rfl⟩ := List.mem_map.mp mem
  have present := of_decide_eq_true present
  obtain ⟨items, rounding⟩ := Bool.and_eq_true_iff.mp typed
  obtain ⟨s, found, suits⟩ := (Option.any_eq_true ..).mp (List.all_eq_true.mp items x item)
  have holds := hold.get (x := x) (by simp [found])
  have admits := Ty.admits_of_kind (hold.scope _ _ found).1.1 present
    (Ty.kind_of_agrees (Bool.and_eq_true_iff.mp suits).1).symm
  obtain ⟨⟨fits, -⟩, onGrid⟩ := ok x item
  refine ⟨admits, fun grid (has : o.grid = some grid) => ?_, x, item, slots.scope_get x ▸ holds.static.stores fits⟩
  simp only [has, Bool.and_eq_true] at rounding
  have is := Ty.eq_num admits (Kind.ordered_of_numeric rounding.1.1) present
  suffices Multiple (env x).number grid from have ⟨n, value⟩ := this; ⟨n, value ▸ is⟩
  rcases onGrid grid (by simp [has]) with coarser | ⟨low, high⟩
  · exact holds.multiple.trans (.of_test coarser)
  · obtain ⟨above, below, -⟩ := holds.static.2 _ is
    exact Rat.le_antisymm (low ▸ above) (high ▸ below) ▸ .zero

variable [Strings]

/-- A rounded output's variable has the code of its value. -/
def Output.Coded (o : Output) (slots : Slots) (env : Env) (σ : Assignment) : Prop :=
  ∀ mode grid, o.rounding = some (mode, grid) → o.type.optional = false → σ o.roundedName
    = (o.slot slots grid).code (o.value env)

theorem Output.check_sound {o : Output} (hold : slots.Hold env) (sat : m.Sat P) (coded : ∀ σ, P σ → slots.Coded env σ)
    (ok : o.check slots m = .ok m') : m'.Sat fun σ => P σ ∧ o.Coded slots env σ := by
  rw [Output.check] at ok; unpack ok
  obtain ⟨-, typed, ok⟩ := ok
  split at ok
  · cases ok; exact sat.mono fun σ known => ⟨known, by simp [Coded, *]⟩
  rename_i mode grid rounding
  unpack ok
  obtain ⟨-, ok⟩ := ok
  split at ok <;> rename_i optional
  · cases ok; exact sat.mono fun σ known => ⟨known, by simp [Coded, optional]⟩
  obtain ⟨bound, admits, -, pos, ordered⟩ := Output.rounds typed hold.scope rounding
  have present := Ty.not_absent admits (by simpa using optional)
  obtain ⟨value, holds⟩ := Output.value_present typed hold rounding present
  refine (sat.round ok (fun σ known =>
    (Slots.eval_form hold (coded σ known) bound present).trans (Kind.amount_ordered ordered _))
    (Extent.Holds.mem_codes (holds.static.2 _ value) pos)).mono fun σ known => ⟨known.1, fun _ _ same _ => ?_⟩
  cases rounding.symm.trans same
  rw [known.2, value]; exact (floor_mul_div pos).symm

theorem checkOutputs_sound {outputs} (hold : slots.Hold env) (sat : m.Sat P) (coded : ∀ σ, P σ → slots.Coded env σ)
    (ok : checkOutputs slots m outputs = .ok m') : m'.Sat fun σ => P σ ∧ ∀ o ∈ outputs, o.Coded slots env σ := by
  induction outputs generalizing m P with
  | nil => cases ok; exact sat.mono (by simp)
  | cons o rest ih =>
    rw [checkOutputs] at ok; unpack ok
    obtain ⟨_, first, ok⟩ := ok
    exact (ih (Output.check_sound hold sat coded first) (fun σ known => coded σ known.1) ok).mono
      fun σ known => ⟨known.1.1, List.forall_mem_cons.mpr ⟨known.1.2, known.2⟩⟩

omit [Strings] in
theorem checkOutputs_each {outputs} (ok : checkOutputs slots m outputs = .ok m') :
    ∀ o ∈ outputs, o.wellTyped slots.scope = true ∧ ∀ env, slots.Hold env → o.Safe slots.scope env := by
  induction outputs generalizing m with
  | nil => simp
  | cons o rest ih =>
    rw [checkOutputs] at ok; unpack ok
    obtain ⟨_, first, ok⟩ := ok
    exact List.forall_mem_cons.mpr ⟨⟨Output.typed first, fun _ => Output.safe first⟩, ih ok⟩

end Rulec
