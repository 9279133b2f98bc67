import Rulec.Check.Expr
import Rulec.Lemmas.Allocate
import Rulec.Lemmas.Basic

/-! A well-typed expression has a value of its type, in its interval and on its scale. -/

namespace Rulec

/-! ### Extents -/

namespace Extent

variable {a b : Extent} {p q : Rat}

theorem Holds.scaled (h : a.Holds q) : Scaled q a.scale := h.2.2

theorem Holds.hull_left (h : a.Holds q) (b : Extent) : (a.hull b).Holds q :=
  ⟨by have := h.1; simp only [hull]; grind, by have := h.2.1; simp only [hull]; grind, h.scaled.left _⟩

theorem Holds.hull_right (h : b.Holds q) (a : Extent) : (a.hull b).Holds q :=
  ⟨by have := h.1; simp only [hull]; grind, by have := h.2.1; simp only [hull]; grind, h.scaled.right _⟩

theorem Holds.hullOf (h : a.Holds q) {all} (mem : a ∈ all) : (hullOf all).Holds q := by
  have fold (rest : List Extent) (start : Extent) : start.Holds q ∨ a ∈ rest → (rest.foldl hull start).Holds q := by
    induction rest generalizing start with
    | nil => simp
    | cons b rest ih =>
      rintro (holds | (_ | ⟨_, mem⟩))
      · exact ih _ (.inl (holds.hull_left _))
      · exact ih _ (.inl (h.hull_right _))
      · exact ih _ (.inr mem)
  cases mem with
  | head => exact fold _ _ (.inl h)
  | tail _ mem => exact fold _ _ (.inr mem)

theorem Holds.fits (h : a.Holds q) (fits : a.fits = true) : FitsInt64 q a.scale := by
  obtain ⟨low, high, n, whole⟩ := h
  simp only [Extent.fits, Bool.and_eq_true, decide_eq_true_eq] at fits
  exact ⟨n, whole, whole ▸ Rat.le_trans fits.1 (Rat.mul_le_mul_of_nonneg_right low Rat.natCast_nonneg),
    whole ▸ Rat.le_trans (Rat.mul_le_mul_of_nonneg_right high Rat.natCast_nonneg) fits.2⟩

theorem le_min {x y z : Rat} : min x y ≤ z ↔ x ≤ z ∨ y ≤ z := by grind

theorem le_max {x y z : Rat} : z ≤ max x y ↔ z ≤ x ∨ z ≤ y := by grind

theorem Holds.apply (ha : a.Holds p) (hb : b.Holds q) (op : Op) : (op.extent a b).Holds (op.apply p q) := by
  have sa := ha.scaled.left b.scale
  have sb := hb.scaled.right a.scale
  have product := ha.scaled.mul hb.scaled
  obtain ⟨la, ua, -⟩ := ha
  obtain ⟨lb, ub, -⟩ := hb
  cases op <;> simp only [Op.extent, Op.apply, Holds]
  · exact ⟨by grind, by grind, sa.add sb⟩
  · exact ⟨by grind, by grind, sa.sub sb⟩
  · have middle := mul_between q la ua
    have low := mul_between a.low lb ub
    have high := mul_between a.high lb ub
    simp only [Rat.mul_comm _ a.low, Rat.mul_comm _ a.high] at low high
    refine ⟨le_min.mpr ((le_min.mp middle.1).imp (Rat.le_trans low.1) (Rat.le_trans high.1)), ?_, product⟩
    exact le_max.mpr ((le_max.mp middle.2).imp (Rat.le_trans · low.2) (Rat.le_trans · high.2))
  · exact ⟨by grind, by grind, by rw [Rat.min_def]; split <;> assumption⟩
  · exact ⟨by grind, by grind, by rw [Rat.max_def]; split <;> assumption⟩

theorem Holds.round (h : a.Holds q) (mode : Mode) {grid scale} (pos : 0 < grid) (scaled : Scaled grid scale) :
    (a.rounded grid scale).Holds (mode.round q grid) :=
  have between := mode.whole_between (div_le_div pos h.1) (div_le_div pos h.2.1)
  ⟨Rat.mul_le_mul_of_nonneg_right (Rat.intCast_le_intCast.mpr between.1) (Rat.le_of_lt pos),
    Rat.mul_le_mul_of_nonneg_right (Rat.intCast_le_intCast.mpr between.2) (Rat.le_of_lt pos), scaled.multiple ⟨_, rfl⟩⟩

theorem holds_point {scale} (h : Scaled q scale) : Holds ⟨q, q, scale⟩ q := ⟨Rat.le_refl, Rat.le_refl, h⟩

end Extent

/-! ### Types -/

theorem Kind.ordered_of_scalar {k : Kind} (h : k.scalar = true) : k.ordered = true := by
  cases k <;> simp_all [scalar, ordered]

theorem Kind.ordered_of_quantity {k : Kind} (h : k.quantity = true) : k.ordered = true := by
  cases k <;> simp_all [quantity, ordered]

theorem Kind.ordered_of_numeric {k : Kind} (h : k.numeric = true) : k.ordered = true := (Bool.and_eq_true_iff.mp h).1

namespace Ty

variable {a b : Ty} {v : Value}

theorem kind_of_agrees (h : a.agrees b = true) : a.kind = b.kind := of_decide_eq_true (Bool.and_eq_true_iff.mp h).1

theorem kind_of_fills (h : a.fills b = true) : a.kind = b.kind := kind_of_agrees (Bool.and_eq_true_iff.mp h).1

theorem defines_of_fills (h : a.fills b = true) : a.defines b = true := by simp [defines, h]

theorem kind_of_defines (h : a.defines b = true) :
    a.kind = b.kind ∨ (a.kind.ordered = true ∧ b.kind.ordered = true) := by
  simp only [defines, Bool.or_eq_true, Bool.and_eq_true] at h
  exact h.imp kind_of_fills fun h => ⟨Kind.ordered_of_scalar h.1.1, Kind.ordered_of_scalar h.1.2⟩

theorem admits_of_defines (h : a.defines b = true) (admits : a.admits v = true) : b.admits v = true := by
  have optional : a.optional = true → b.optional = true := by simp only [defines, fills] at h; grind
  rcases kind_of_defines h with same | ⟨ordered, _⟩
  · cases v <;> simp_all [Ty.admits]
  · cases v <;> simp_all [Ty.admits]
    all_goals cases kind : a.kind <;> simp_all [Kind.ordered]

theorem not_absent (admits : a.admits v = true) (present : a.optional = false) : v ≠ .absent := by
  rintro rfl; simp_all [Ty.admits]

theorem eq_num (admits : a.admits v = true) (ordered : a.kind.ordered = true) (present : v ≠ .absent) :
    v = .num v.number := by
  cases v <;> cases kind : a.kind <;> simp_all [Ty.admits, Kind.ordered, Value.number]

theorem number_zero (admits : a.admits v = true) (unordered : a.kind.ordered = false) : v.number = 0 := by
  cases v <;> simp_all [Ty.admits, Value.number]

theorem mem_values (admits : a.admits v = true) {name values} (kind : a.kind = .enum name values) : v ∈ a.values := by
  cases v <;> simp_all [Ty.admits, Ty.values, Kind.ordered]

end Ty

theorem Op.takes_ordered {op : Op} {a b : Ty} (h : op.takes a b = true) :
    a.kind.ordered = true ∧ b.kind.ordered = true := by
  have := @Kind.ordered_of_scalar
  have := @Kind.ordered_of_quantity
  have := @Kind.ordered_of_numeric
  have := @Ty.kind_of_agrees a b
  cases op <;> simp only [takes] at h <;> grind

theorem Op.type_cases (op : Op) (a b : Ty) : op.type a b = a ∨ op.type a b = b := by
  cases op <;> simp only [type] <;> grind

theorem Static.Holds.number {s : Static} {v} (h : s.Holds v) (ordered : s.type.kind.ordered = true)
    (present : s.type.optional = false) : s.extent.Holds v.number :=
  h.2 _ (Ty.eq_num h.1 ordered (Ty.not_absent h.1 present))

theorem Static.holds_num {s : Static} {q} (ordered : s.type.kind.ordered = true) (h : s.extent.Holds q) :
    s.Holds (.num q) :=
  ⟨ordered, fun _ e => by cases e; exact h⟩

theorem Static.Holds.stores {s : Static} {v} (h : s.Holds v) (fits : s.extent.fits = true) : s.Stores v :=
  ⟨h, fun q e => (h.2 q e).fits fits⟩

variable {scope : Scope} {env : Env} {e : Expr}

theorem Scope.Holds.get (h : scope.Holds env) {x} (bound : (scope x).isSome = true) :
    (scope.get x).Holds (env x) ∧ (scope.get x).possible (env x) = true := by
  obtain ⟨s, found⟩ := Option.isSome_iff_exists.mp bound
  simpa [Scope.get, found] using h x s found

/-! ### Expressions -/

namespace Expr

@[simp] theorem self_mem_parts (e : Expr) : e ∈ e.parts := by unfold parts; exact .head _

theorem parts_trans {p q : Expr} (outer : p ∈ e.parts) (inner : q ∈ p.parts) : q ∈ e.parts := by
  induction e <;> simp only [parts, List.mem_cons, List.mem_append, List.not_mem_nil, or_false] at outer ⊢
  all_goals rcases outer with rfl | outer
  all_goals try simpa [parts] using inner
  all_goals grind [parts]

/-- The expression is well typed, and each `allocate` in it gets arguments that it can take. -/
def Valid (e : Expr) (scope : Scope) (env : Env) : Prop :=
  ∀ p ∈ e.parts, p.operandsAgree scope = true
    ∧ ∀ t c s, p = .allocate t c s → CanAllocate (env t).number (env c).number (env s).number

/-- Each `allocate` in the expression gets arguments that it can take. -/
def Allocates (e : Expr) (env : Env) : Prop :=
  ∀ t c s, (t, c, s) ∈ e.allocations → CanAllocate (env t).number (env c).number (env s).number

theorem valid_of (typed : e.wellTyped scope = true) (shares : e.Allocates env) : e.Valid scope env :=
  fun p mem => ⟨List.all_eq_true.mp typed p mem, fun t c s is =>
    shares t c s (List.mem_filterMap.mpr ⟨p, mem, by rw [is]⟩)⟩

theorem Valid.part (h : e.Valid scope env) (p : Expr) (mem : p ∈ e.parts := by simp [Expr.parts]) : p.Valid scope env :=
  fun q inner => h q (parts_trans mem inner)

theorem Valid.agree (h : e.Valid scope env) : e.operandsAgree scope = true := (h e e.self_mem_parts).1

theorem Valid.holds (valid : e.Valid scope env) (h : scope.Holds env) : (e.static scope).Holds (e.eval env) := by
  induction e with
  | name x => exact (h.get valid.agree).1
  | literal v type scale =>
    have agree := valid.agree
    simp only [operandsAgree, Bool.and_eq_true] at agree
    exact ⟨agree.1.1, fun q is => by cases is; exact Extent.holds_point (.of_test agree.2)⟩
  | arith op a b iha ihb =>
    have agree := valid.agree
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true'] at agree
    have ⟨oa, ob⟩ := Op.takes_ordered agree.2
    refine Static.holds_num ?_
      (((iha (valid.part a)).number oa agree.1.1).apply ((ihb (valid.part b)).number ob agree.1.2) op)
    rcases op.type_cases (a.type scope) (b.type scope) with is | is <;> simpa only [static, type, is]
  | divide a c divisor ih =>
    have agree := valid.agree
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', Bool.or_eq_true, decide_eq_true_eq] at agree
    have ordered := agree.1.2.elim Kind.ordered_of_quantity Kind.ordered_of_scalar
    obtain ⟨low, high, n, whole⟩ := (ih (valid.part a)).number ordered agree.1.1.1
    have pos : (0 : Rat) < c := Rat.natCast_pos.mpr agree.1.1.2
    refine Static.holds_num ?_ ⟨div_le_div pos low, div_le_div pos high, n, ?_⟩
    · simp only [static, type]; split <;> first | exact ordered | rfl
    · simp only [static, extent, Rat.natCast_mul] at whole ⊢; grind
  | compare op a b => cases op <;> exact ⟨rfl, by rintro _ ⟨⟩⟩
  | round mode a grid _ scale ih =>
    have agree := valid.agree
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', decide_eq_true_eq] at agree
    obtain ⟨⟨⟨⟨⟨present, numeric⟩, pos⟩, -⟩, scaled⟩, -⟩ := agree
    have ordered := Kind.ordered_of_numeric numeric
    exact Static.holds_num ordered (((ih (valid.part a)).number ordered present).round mode pos (.of_test scaled))
  | allocate t c s =>
    have agree := valid.agree
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', List.all_cons] at agree
    have ordered := Kind.ordered_of_numeric agree.1.1.2
    have total := (h.get (valid.part (.name t)).agree).1.number ordered agree.1.1.1
    have bounds := ((valid _ (self_mem_parts _)).2 t c s rfl).bounds
    exact Static.holds_num ordered ⟨bounds.1, Rat.le_trans bounds.2 total.2.1, _, Rat.mul_one _⟩
  | remap x pairs image =>
    have agree := valid.agree
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', List.all_eq_true] at agree
    obtain ⟨⟨enum, unordered⟩, total⟩ := agree
    split at enum
    · rename_i kind
      have admits := total _ (Ty.mem_values (h.get (valid.part (.name x)).agree).1.1 kind)
      exact ⟨admits, fun q is => by rw [eval] at is; simp [is, Ty.admits, unordered] at admits⟩
    · cases enum

theorem fitTogether {a b : Extent} {v w : Value} (ha : ∀ q, v = .num q → a.Holds q) (hb : ∀ q, w = .num q → b.Holds q)
    (fits : (a.hull b).fits = true) : FitTogether v w a.scale b.scale :=
  fun q is => Extent.Holds.fits (is.elim (fun is => (ha q is).hull_left b) fun is => (hb q is).hull_right a) fits

theorem Valid.operandsFit (valid : e.Valid scope env) (h : scope.Holds env)
    (fits : ∀ n ∈ e.needs scope, n.fits = true) :
    e.OperandsFit scope env := by
  have agree := valid.agree
  cases e with
  | arith op a b =>
    cases op
    case mul => trivial
    all_goals exact fitTogether ((valid.part a).holds h).2 ((valid.part b).holds h).2 (fits _ (.tail _ (.head _)))
  | compare op a b =>
    exact fitTogether ((valid.part a).holds h).2 ((valid.part b).holds h).2 (fits _ (.tail _ (.head _)))
  | round mode a grid _ scale =>
    simp only [operandsAgree, Bool.and_eq_true] at agree
    exact fitTogether (b := ⟨grid, grid, scale⟩) ((valid.part a).holds h).2
      (fun q is => by cases is; exact Extent.holds_point (.of_test agree.1.2)) (fits _ (.tail _ (.head _)))
  | allocate t c s =>
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', List.all_cons] at agree
    have total := (h.get (valid.part (.name t)).agree).1.number (Kind.ordered_of_numeric agree.1.1.2) agree.1.1.1
    have part := (h.get (valid.part (.name c)).agree).1.number (Kind.ordered_of_numeric agree.1.2.1.2) agree.1.2.1.1
    have part := part.hull_left { (scope.get c).extent with scale := (scope.get s).extent.scale }
    exact ⟨(valid _ (self_mem_parts _)).2 t c s rfl,
      .of_product ((total.apply part .mul).fits (fits _ (.tail _ (.head _))))⟩
  | _ => trivial

theorem Valid.safe (valid : e.Valid scope env) (h : scope.Holds env) (fits : e.fits scope = true) :
    e.Safe scope env := by
  intro p mem
  have fits := List.all_eq_true.mp (List.all_eq_true.mp fits p mem)
  exact ⟨((valid.part p mem).holds h).stores (fits _ (.head _)), (valid.part p mem).operandsFit h fits⟩

end Expr

end Rulec
