openapi: 3.1.0
info: {title: Checkout, version: "1"}
paths: {}
components:
  schemas:
    Checkout:
      type: object
      required: [delivery]
      properties:
        delivery: {$ref: "#/components/schemas/Delivery"}
    Delivery:
      type: object
      required: [speed]
      properties:
        speed: {type: string, enum: [standard, express]}
        note: {type: string, maxLength: 200}
