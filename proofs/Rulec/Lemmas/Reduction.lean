import Rulec.Check.Context
import Rulec.Lemmas.Fold

/-! Each reduction stays in its interval and on its step, and its bound holds of every element. -/

namespace Rulec

variable {r : Reduction} {outer inner : Slots} {env : Env} {elements : List Env} {limits : List Rat} {v : Value}

/-! ### Counts and sums -/

theorem Tally.holds {t : Tally} {inner : Slots} {elements} (typed : t.wellTyped inner.scope = true)
    (hold : ∀ element ∈ elements, inner.Hold element) (admits : t.admits elements = true) :
    (t.static inner.scope).Holds (.num (t.value elements))
      ∧ Multiple (t.value elements) (if t.counted.isSome then 1 else (inner.get t.column).step) := by
  simp only [Tally.admits, Bool.and_eq_true, decide_eq_true_eq] at admits
  obtain ⟨column, found, typed⟩ := (Option.any_eq_true ..).mp (Bool.and_eq_true_iff.mp typed).2
  have bound : (inner.scope t.column).isSome = true := by simp [found]
  have get : inner.scope.get t.column = column := by simp [Scope.get, found]
  suffices t.type.kind.ordered = true ∧ Scaled (t.value elements) (t.static inner.scope).extent.scale ∧ _ from
    ⟨Static.holds_num this.1 ⟨admits.1, admits.2, this.2.1⟩, this.2.2⟩
  cases counted : t.counted <;> simp only [counted, Bool.and_eq_true, Bool.not_eq_true', decide_eq_true_eq] at typed
  all_goals simp only [Tally.value, Tally.static, counted, Option.isSome, Bool.false_eq_true, if_false, if_true]
  · have ordered := Kind.ordered_of_numeric typed.1.2
    refine ⟨Ty.kind_of_fills typed.1.1 ▸ ordered, ?_, ?_⟩
    · refine sum_closed (p := (Scaled · _)) ⟨0, by simp⟩ (fun _ _ => .add)
        (List.forall_mem_map.mpr fun element mem => ?_)
      exact get ▸ (((hold element mem).scope _ _ found).1.number ordered typed.2).scaled
    · exact sum_closed (p := (Multiple · _)) .zero (fun _ _ => .add)
        (List.forall_mem_map.mpr fun element mem => ((hold element mem).get bound).multiple)
  · exact ⟨by rw [typed.1.1]; rfl, ⟨(_ : Nat), Rat.mul_one _⟩, ⟨(_ : Nat), (Rat.mul_one _).symm⟩⟩

/-- What a value adds to a count of `true`, or else to a sum. -/
def Value.part (counts : Bool) (v : Value) : Rat := if counts then (if v = .bool true then 1 else 0) else v.number

theorem Tally.value_eq {t : Tally} (adds : t.counted.all (· = .bool true) = true) :
    t.value elements = ((elements.map (· t.column)).map (Value.part t.counted.isSome)).sum := by
  rw [Tally.value, List.map_map]
  split <;> rename_i counted
  · rw [counted] at adds ⊢
    cases of_decide_eq_true adds
    induction elements with
    | nil => rfl
    | cons element rest ih =>
      rw [List.countP_cons, Rat.natCast_add, ih, List.map_cons, List.sum_cons, Rat.add_comm]
      congr 1
      by_cases counts : element t.column = .bool true <;> simp [Value.part, counts]
  · rw [counted]; rfl

/-! ### `min` and `max` -/

theorem Extreme.foldl_spec (x : Extreme) (first : Rat) (rest : List Rat) :
    rest.foldl x.op.apply first ∈ first :: rest ∧ ∀ q ∈ first :: rest,
      (if x.greatest then Cmp.le else .ge).holds q (rest.foldl x.op.apply first) = true := by
  induction rest generalizing first with
  | nil => cases x.greatest <;> simp [Cmp.holds]
  | cons next rest ih =>
    obtain ⟨mem, all⟩ := ih (x.op.apply first next)
    rw [List.foldl_cons]
    generalize rest.foldl x.op.apply (x.op.apply first next) = result at mem all
    simp only [List.mem_cons, forall_eq_or_imp] at mem all ⊢
    obtain ⟨head, tail⟩ := all
    refine ⟨?_, ?_, ?_, tail⟩ <;> clear ih tail
    all_goals cases greatest : x.greatest <;> simp [Extreme.op, greatest, Op.apply, Cmp.holds] at mem head ⊢ <;> grind

/-- What the check of a `min` or `max` establishes about its column and its `empty`. -/
structure Extreme.Checked (x : Extreme) (outer inner : Scope) : Prop where
  ordered : x.type.kind.ordered = true
  column : (inner x.column).isSome = true ∧ (inner.get x.column).type.kind.ordered = true
    ∧ (inner.get x.column).type.optional = false
  valid : ∀ env, x.empty.Valid outer env
  fills : (x.empty.type outer).fills x.type = true
  fits : x.empty.fits outer = true ∧ (x.static outer inner).extent.fits = true

theorem Extreme.checked {x : Extreme} {outer inner : Scope} (ok : x.check outer inner = .ok ()) :
    x.Checked outer inner := by
  rw [Extreme.check] at ok; unpack ok
  obtain ⟨-, -, typed, plain, fits⟩ := ok
  simp only [Extreme.wellTyped, Extreme.answers, List.all_cons, Bool.and_eq_true, Bool.not_eq_true', and_assoc] at typed
  obtain ⟨ordered, present, bound, column, typed, fills, -⟩ := typed
  refine ⟨ordered, ⟨List.all_eq_true.mp bound _ (Expr.self_mem_parts _), ?_, ?_⟩,
    fun _ => Expr.valid_of typed (by simp [Expr.Allocates, plain]), fills, fits⟩
  · exact (congrArg Kind.ordered (Ty.kind_of_fills column)).trans ordered
  · simpa [present, Expr.type] using (Bool.and_eq_true_iff.mp column).2

theorem Extreme.Checked.holds {x : Extreme} {outer inner : Scope} (c : x.Checked outer inner) (h : outer.Holds env)
    (all : ∀ element ∈ elements, inner.Holds element) : (x.static outer inner).Holds (x.value env elements) := by
  rw [Extreme.value]
  split
  · have holds := (c.valid env).holds h
    exact ⟨Ty.admits_of_defines (Ty.defines_of_fills c.fills) holds.1, fun q is => (holds.2 q is).hull_right _⟩
  · rename_i first rest candidates
    obtain ⟨element, mem, is⟩ := List.mem_map.mp (candidates ▸ (x.foldl_spec first rest).1 : _ ∈ x.candidates elements)
    have holds := ((all element (List.mem_filter.mp mem).1).get c.column.1).1.number c.column.2.1 c.column.2.2
    exact Static.holds_num c.ordered (is ▸ holds.hull_left _)

/-! ### Any reduction -/

theorem Reduction.wellTyped_of_check {outer inner : Scope} (ok : r.check outer inner limits = .ok ()) :
    r.wellTyped outer inner = true := by
  cases r <;> simp only [Reduction.check, Tally.check, Extreme.check, Fold.check] at ok <;> unpack ok
  · exact ok.2.1.1
  all_goals exact ok.2.2.1

theorem Reduction.result_of_refusal (none : r.refusal env elements = none) :
    r.result env elements = .ok (r.value env elements) := by
  rw [refusal] at none
  cases is : r.result env elements <;> simp_all [value, Except.toOption]

theorem Static.Holds.multiple {s : Static} (holds : s.Holds v) (pos : 0 < (s.extent.scale : Rat)⁻¹) :
    Multiple v.number (s.extent.scale : Rat)⁻¹ := by
  cases v with
  | num q =>
    obtain ⟨n, whole⟩ := (holds.2 q rfl).scaled
    exact ⟨n, by rw [← whole, ← Rat.div_def, Rat.mul_div_cancel (Rat.ne_of_gt (Rat.inv_pos.mp pos))]; rfl⟩
  | _ => exact .zero

/-- What the checks establish about a reduction of these elements. -/
structure Reduction.Sound (r : Reduction) (outer inner : Slots) (env : Env) (elements : List Env) : Prop where
  safe : r.Safe outer.scope inner.scope env elements
  arms : r.result env elements ≠ .error .noArm
  multiple : ∀ v, r.result env elements = .ok v → 0 < (r.slot outer inner).step →
    Multiple v.number (r.slot outer inner).step

theorem Reduction.Sound.holds (sound : r.Sound outer inner env elements) (is : r.result env elements = .ok v)
    (pos : 0 < (r.slot outer inner).step) :
    (r.slot outer inner).Holds v ∧ (r.slot outer inner).static.possible v = true :=
  ⟨⟨(sound.safe.1 v is).1, pos, sound.multiple v is pos⟩, by cases r <;> rfl⟩

theorem Reduction.check_sound (ok : r.check outer.scope inner.scope limits = .ok ())
    (shares : ∀ f, r = .fold f → f.Allocates env elements) (h : outer.Hold env)
    (all : ∀ element ∈ elements, inner.Hold element) : r.Sound outer inner env elements := by
  have scopes element mem := (all element mem).scope
  cases r with
  | tally t =>
    simp only [Reduction.check, Tally.check] at ok; unpack ok
    have holds {v} (is : (Reduction.tally t).result env elements = .ok v) :
        t.admits elements = true ∧ v = .num (t.value elements) := by
      rw [result] at is; split at is <;> cases is; exact ⟨‹_›, rfl⟩
    refine ⟨⟨fun v is => ?_, trivial⟩, by rw [result]; split <;> simp, fun v is _ => ?_⟩
    all_goals obtain ⟨admits, rfl⟩ := holds is
    · exact (Tally.holds ok.2.1.1 all admits).1.stores ok.2.2.1
    · exact (Tally.holds ok.2.1.1 all admits).2
  | extreme x =>
    have c := Extreme.checked ok
    have holds := c.holds h.scope scopes
    exact ⟨⟨by rintro _ ⟨⟩; exact holds.stores c.fits.2, (c.valid env).safe h.scope c.fits.1⟩, nofun,
      by rintro _ ⟨⟩; exact holds.multiple⟩
  | fold f =>
    have c := Fold.checked ok
    have values := c.values h.scope scopes (shares f rfl)
    have holds {v} (is : (Reduction.fold f).result env elements = .ok v) :
        (f.static outer.scope inner.scope).Holds v := by
      simpa [is] using values
    exact ⟨⟨fun v is => (holds is).stores c.fits, c.safe h.scope scopes (shares f rfl)⟩,
      fun is => by simp [is] at values, fun v is => (holds is).multiple⟩

/-! ### Bounds -/

theorem Slots.adds_iff {slots : Slots} {x counts} : slots.adds x counts = true ↔ (slots.scope x).isSome = true
    ∧ (slots.scope.get x).type.optional = false
    ∧ if counts then (slots.scope.get x).type.kind = .bool else (slots.scope.get x).type.kind.ordered = true := by
  cases found : slots.scope x <;> cases counts <;> simp [adds, Scope.get, found]

theorem Reduction.bound_holds {column op element} (ok : r.check outer.scope inner.scope limits = .ok ())
    (bound : r.bound inner.scope = some (column, op)) (all : ∀ element ∈ elements, inner.Hold element)
    (is : r.result env elements = .ok v) (mem : element ∈ elements) :
    ∃ counts q, inner.adds column counts = true ∧ v = .num q ∧ op.holds ((element column).part counts) q = true := by
  cases r with
  | fold => cases bound
  | extreme x =>
    simp only [Reduction.bound, Option.ite_none_right_eq_some, Option.isNone_iff_eq_none] at bound
    obtain ⟨plain, ⟨⟩⟩ := bound
    cases is
    have c := Extreme.checked ok
    have candidate : (element x.column).number ∈ x.candidates elements :=
      List.mem_map.mpr ⟨element, List.mem_filter.mpr ⟨mem, by rw [plain]; rfl⟩, rfl⟩
    obtain ⟨first, rest, candidates⟩ := List.exists_cons_of_ne_nil (List.ne_nil_of_mem candidate)
    exact ⟨false, _, Slots.adds_iff.mpr ⟨c.column.1, c.column.2.2, c.column.2.1⟩, by rw [Extreme.value, candidates],
      (x.foldl_spec first rest).2 _ (candidates ▸ candidate)⟩
  | tally t =>
    simp only [Reduction.bound, Option.ite_none_right_eq_some] at bound
    obtain ⟨adds, ⟨⟩⟩ := bound
    rw [result] at is; split at is <;> cases is
    obtain ⟨static, found, typed⟩ := (Option.any_eq_true ..).mp (Bool.and_eq_true_iff.mp (wellTyped_of_check ok)).2
    have get : inner.scope.get t.column = static := by simp [Scope.get, found]
    suffices t.counted.all (· = .bool true) = true ∧ inner.adds t.column t.counted.isSome = true
        ∧ ∀ element ∈ elements, 0 ≤ (element t.column).part t.counted.isSome by
      refine ⟨_, _, this.2.1, rfl, decide_eq_true ?_⟩
      rw [Tally.value_eq this.1, List.map_map]
      exact le_sum (List.forall_mem_map.mpr this.2.2) (List.mem_map.mpr ⟨element, mem, rfl⟩)
    cases counted : t.counted
    all_goals simp [counted, get, Tally.signed, Rat.not_lt] at adds typed
    · have ordered := Kind.ordered_of_numeric typed.1.2
      exact ⟨rfl, by simp [Slots.adds, found, typed.2, ordered], fun element mem =>
        Rat.le_trans adds (((all element mem).scope _ _ found).1.number ordered typed.2).1⟩
    · exact ⟨by simp [adds], by simp [Slots.adds, found, adds], fun element _ => by
        simp only [Value.part, Option.isSome_some, if_true]; split <;> decide⟩

variable [Strings] {σ : Assignment}

theorem Slots.eval_part {slots : Slots} {x counts} (hold : slots.Hold env) (coded : slots.Coded env σ)
    (adds : slots.adds x counts = true) : (slots.form x).eval σ = (env x).part counts := by
  obtain ⟨bound, present, kind⟩ := Slots.adds_iff.mp adds
  cases counts
  · exact Slots.eval_number hold coded bound kind present
  · have admits := (hold.scope.get bound).1.1
    obtain ⟨truth, is⟩ := Ty.eq_bool admits kind present
    rw [Slots.eval_form hold coded bound (Ty.not_absent admits present), show _ = Kind.bool from kind, is]
    cases truth <;> rfl

theorem Reduction.boundFacts_hold {element} (ok : r.check outer.scope inner.scope limits = .ok ())
    (all : ∀ element ∈ elements, inner.Hold element) (is : r.result env elements = .ok v)
    (holds : (r.slot outer inner).Holds v) (mem : element ∈ elements) (coded : inner.Coded element σ)
    (value : σ r.name = (r.slot outer inner).code v) : Facts.Hold (r.boundFacts outer inner) σ := by
  refine List.forall_mem_flatMap.mpr fun (column, op) bound => Cmp.facts_hold ?_
  obtain ⟨counts, q, adds, rfl, compares⟩ := bound_holds ok (Option.mem_toList.mp bound) all is mem
  rwa [Slots.eval_part (all element mem) coded adds, holds.eval_form (by simp) value,
    Kind.amount_ordered (k := (r.slot outer inner).kind) holds.static.1]

end Rulec
