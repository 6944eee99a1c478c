/** An Express app that books seats. */
import express, { type Express } from "express";

export interface Seats {
  holder(seat: string): Promise<string | undefined>;
  /** Takes a free seat, and says whether it was free. */
  takeIfFree(seat: string, guest: string): Promise<boolean>;
  assign(seat: string, guest: string): Promise<void>;
}

export function bookings(seats: Seats): Express {
  return express().post("/seats/:seat", express.json(), async (request, response) => {
    const booked = await seats.takeIfFree(request.params.seat, request.body.guest);
    response.sendStatus(booked ? 201 : 409);
  });
}

/** The misuse: a middleware checks that the seat is free, and the handler trusts it. */
export function checkedInMiddleware(seats: Seats): Express {
  return express()
    .use("/seats/:seat", async (request, response, next) => {
      if (await seats.holder(request.params.seat)) response.sendStatus(409);
      else next();
    })
    .post("/seats/:seat", express.json(), async (request, response) => {
      await seats.assign(request.params.seat, request.body.guest);
      response.sendStatus(201);
    });
}
